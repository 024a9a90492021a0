// One design, spelt in the manner of each tool.
#include "tester/models/statechart/testing/files.h"

namespace lockstep::statechart::files {
namespace {

constexpr const char* kDoor = R"(queue Bus 3 set
object Door Door Bus
var tries -32768 32767 1 of Door
chart Door
  initial initial
  state Shut
  state Open
    entry output chime
  initial -> Shut
  Shut -> Open : push [(tries < 3)] / tries = (tries + 1)
  Open -> Shut : after 5s
  Open : push
valid_end Shut
)";

constexpr const char* kPapyrus = R"(<?xml version="1.0" encoding="UTF-8"?>
<xmi:XMI xmi:version="20131001" xmlns:xmi="http://www.omg.org/spec/XMI/20131001">
<uml:Model xmi:id="m" name="RootElement">
 <packagedElement xmi:type="uml:Class" xmi:id="bus" name="Bus"/>
 <packagedElement xmi:type="uml:Class" xmi:id="door" name="Door" classifierBehavior="sm">
  <ownedAttribute xmi:id="tries" name="tries">
   <type xmi:type="uml:PrimitiveType" href="pathmap://UML_LIBRARIES/Types.library.uml#Integer"/>
   <defaultValue xmi:type="uml:LiteralInteger" xmi:id="one" value="1"/>
  </ownedAttribute>
  <ownedBehavior xmi:type="uml:StateMachine" xmi:id="sm" name="StateMachine1">
   <region xmi:id="r" name="Region1">
    <transition xmi:id="t0" source="i" target="shut"/>
    <transition xmi:id="t1" guard="g" source="shut" target="open">
     <ownedRule xmi:id="g"><specification xmi:type="uml:OpaqueExpression" xmi:id="x">
      <language>C</language><body>tries &lt; 3</body></specification></ownedRule>
     <effect xmi:type="uml:OpaqueBehavior" xmi:id="e" name="count"><body>tries++</body></effect>
     <trigger xmi:id="tr1" event="pushed"/>
    </transition>
    <transition xmi:id="t2" source="open" target="shut"><trigger event="late"/></transition>
    <transition xmi:id="t3" kind="internal" source="open" target="open">
     <trigger event="pushed"/></transition>
    <subvertex xmi:type="uml:Pseudostate" xmi:id="i"/>
    <subvertex xmi:type="uml:State" xmi:id="shut" name="Shut"/>
    <subvertex xmi:type="uml:State" xmi:id="open" name="Open">
     <entry xmi:type="uml:OpaqueBehavior" xmi:id="n"><body>send chime</body></entry></subvertex>
   </region>
  </ownedBehavior>
 </packagedElement>
 <packagedElement xmi:type="uml:Signal" xmi:id="push" name="push"/>
 <packagedElement xmi:type="uml:SignalEvent" xmi:id="pushed" name="SignalEvent0" signal="push"/>
 <packagedElement xmi:type="uml:TimeEvent" xmi:id="late" isRelative="true">
  <when xmi:id="w"><expr xmi:type="uml:LiteralString" value="5s"/></when></packagedElement>
</uml:Model>
<Profile:Queue xmi:id="a1" base_Class="bus" size="3" policy="Set"/>
<Profile:ValidEnd xmi:id="a2" base_State="shut"/>
</xmi:XMI>)";

constexpr const char* kMagicDraw = R"(<?xml version='1.0' encoding='UTF-8'?>
<xmi:XMI xmlns:xmi='http://www.omg.org/spec/XMI/20131001'>
<xmi:Documentation><xmi:exporter>MagicDraw UML</xmi:exporter></xmi:Documentation>
<uml:Model xmi:type='uml:Model' xmi:id='m' name='Data'>
 <packagedElement xmi:type='uml:Class' xmi:id='bus' name='Bus'/>
 <packagedElement xmi:type='uml:StateMachine' xmi:id='sm' name='Door'>
  <ownedAttribute xmi:type='uml:Property' xmi:id='tries' name='tries'>
   <type href='UML_Standard_Profile.mdzip#eee_1045'><xmi:Extension>
    <referenceExtension referentPath='MagicDraw Profile::datatypes::int'/></xmi:Extension></type>
   <defaultValue xmi:type='uml:LiteralInteger' xmi:id='one' value='1'/>
  </ownedAttribute>
  <xmi:Extension><modelExtension>
   <packagedElement xmi:type='uml:StateMachine' xmi:id='ghost'/></modelExtension></xmi:Extension>
  <nestedClassifier xmi:type='uml:Signal' xmi:id='push' name='push'/>
  <region xmi:type='uml:Region' xmi:id='r'>
   <subvertex xmi:type='uml:Pseudostate' xmi:id='i'/>
   <subvertex xmi:type='uml:State' xmi:id='shut' name='Shut'/>
   <subvertex xmi:type='uml:State' xmi:id='open' name='Open'>
    <entry xmi:type='uml:Activity' xmi:id='n' name='send chime'/></subvertex>
   <transition xmi:type='uml:Transition' xmi:id='t0' source='i' target='shut'/>
   <transition xmi:type='uml:Transition' xmi:id='t1' source='shut' target='open'>
    <guard xmi:idref='g'/>
    <ownedRule xmi:type='uml:Constraint' xmi:id='g'><specification xmi:type='uml:OpaqueExpression'>
     <body>tries &lt; 3</body><language>English</language></specification></ownedRule>
    <effect xmi:type='uml:Activity' xmi:id='e' name='tries++'/>
    <trigger xmi:type='uml:Trigger' xmi:id='tr1' event='pushed'/>
   </transition>
   <transition xmi:type='uml:Transition' source='open' target='shut'>
    <trigger xmi:type='uml:Trigger' event='late'/></transition>
   <transition xmi:type='uml:Transition' kind='internal' source='open' target='open'>
    <trigger xmi:type='uml:Trigger' event='pushed'/></transition>
  </region>
 </packagedElement>
 <packagedElement xmi:type='uml:SignalEvent' xmi:id='pushed' signal='push'/>
 <packagedElement xmi:type='uml:TimeEvent' xmi:id='late' isRelative='true'>
  <when xmi:type='uml:TimeExpression'><expr xmi:type='uml:LiteralString' value='5s'/></when>
 </packagedElement>
</uml:Model>
<Own:queue xmi:id='a1' base_Class='bus'><size>3</size><policy>set</policy></Own:queue>
<Own:end xmi:id='a2' base_Element='shut'/>
</xmi:XMI>)";

constexpr const char* kEnterpriseArchitect = R"xml(<?xml version="1.0" encoding="windows-1252"?>
<xmi:XMI xmi:version="2.1" xmlns:xmi="http://schema.omg.org/spec/XMI/2.1">
<xmi:Documentation exporter="Enterprise Architect" exporterVersion="6.5"/>
<uml:Model xmi:type="uml:Model" name="EA_Model">
<packagedElement xmi:type="uml:Package" xmi:id="EAPK_1" name="House">
 <packagedElement xmi:type="uml:Class" xmi:id="EAID_bus" name="Bus"/>
 <packagedElement xmi:type="uml:Class" xmi:id="EAID_door" name="Door">
  <ownedAttribute xmi:type="uml:Property" xmi:id="EAID_tries" name="tries">
   <defaultValue xmi:type="uml:LiteralString" value="1"/><type xmi:idref="EAJava_int"/>
  </ownedAttribute>
  <nestedClassifier xmi:type="uml:StateMachine" xmi:id="EAID_sm" name="EA_StateMachine1">
   <region xmi:type="uml:Region" xmi:id="EAID_r" name="EA_Region1">
    <subvertex xmi:type="uml:Pseudostate" xmi:id="EAID_i" kind="initial"/>
    <transition xmi:type="uml:Transition" kind="local" source="EAID_i" target="EAID_shut"/>
    <subvertex xmi:type="uml:State" xmi:id="EAID_shut" name="Shut" isSubmachineState="false"/>
    <transition xmi:type="uml:Transition" xmi:id="EAID_t1" kind="local" source="EAID_shut"
                target="EAID_open">
     <trigger xmi:idref="EAID_push"/>
     <guard xmi:type="uml:Constraint" xmi:id="EAID_g">
      <specification xmi:type="uml:OpaqueExpression" body="tries &lt; 3"/></guard>
    </transition>
    <subvertex xmi:type="uml:State" xmi:id="EAID_open" name="Open" isSubmachineState="false"/>
    <transition xmi:type="uml:Transition" xmi:id="EAID_t2" kind="local" source="EAID_open"
                target="EAID_shut"/>
   </region>
  </nestedClassifier>
 </packagedElement>
 <transition xmi:type="uml:Transition" kind="internal" source="EAID_open" target="EAID_open">
  <trigger xmi:idref="EAID_push"/></transition>
 <packagedElement xmi:type="uml:Trigger" xmi:id="EAID_push" name="push"/>
</packagedElement>
</uml:Model>
<xmi:Extension extender="Enterprise Architect">
 <elements>
  <element xmi:idref="EAID_bus" xmi:type="uml:Class"><properties stereotype="queue"/>
   <tags><tag name="size" value="3"/><tag name="policy" value="set#NOTES#fifo or set"/></tags>
  </element>
  <element xmi:idref="EAID_shut" xmi:type="uml:State"><properties stereotype="valid end"/></element>
  <element xmi:idref="EAID_open" xmi:type="uml:State"><operations>
   <operation name="send chime"><type type="entry"/></operation></operations></element>
 </elements>
 <connectors>
  <connector xmi:idref="EAID_t1"><extendedProperties privatedata3="tries++"/></connector>
  <connector xmi:idref="EAID_t2"><extendedProperties privatedata1="after(5s)"/></connector>
 </connectors>
</xmi:Extension>
</xmi:XMI>)xml";

constexpr const char* kStarUml = R"(<?xml version="1.0" encoding="UTF-8"?>
<xmi:XMI xmi:version="2.1" xmlns:xmi="http://schema.omg.org/spec/XMI/2.1">
<xmi:Documentation exporter="StarUML" exporterVersion="2.0"/>
<uml:Model xmi:id="m=" xmi:type="uml:Model" name="RootModel">
 <packagedElement xmi:id="bus=" name="Bus" xmi:type="uml:Class">
  <xmi:Extension extender="StarUML"><stereotype value="queue"/><tag size="3"/><tag policy="set"/>
  </xmi:Extension></packagedElement>
 <packagedElement xmi:id="door=" name="Door" xmi:type="uml:Class">
  <ownedAttribute xmi:id="tries=" name="tries" xmi:type="uml:Property" type="int_id">
   <defaultValue xmi:type="uml:LiteralString" value="1"/></ownedAttribute>
  <ownedMember xmi:id="sm=" name="StateMachine1" xmi:type="uml:StateMachine">
   <region xmi:id="r=" xmi:type="uml:Region">
    <subvertex xmi:id="i=" xmi:type="uml:Pseudostate" kind="initial"/>
    <subvertex xmi:id="sh+t=" name="Shut" xmi:type="uml:State">
     <xmi:Extension extender="StarUML"><stereotype value="valid_end"/></xmi:Extension></subvertex>
    <subvertex xmi:id="op/n=" name="Open" xmi:type="uml:State">
     <entry xmi:id="n=" name="send chime" xmi:type="uml:OpaqueBehavior"/></subvertex>
    <transition xmi:type="uml:Transition" source="i=" target="sh+t=" kind="external"/>
    <transition xmi:type="uml:Transition" source="sh+t=" target="op/n=" kind="external">
     <guard xmi:id="g=" xmi:type="uml:Constraint" specification="tries &lt; 3"/>
     <ownedMember xmi:id="e1=" name="push" xmi:type="uml:AnyReceiveEvent"/>
     <trigger xmi:id="tr1=" xmi:type="uml:Trigger" name="push" event="e1="/>
     <trigger xmi:id="e1=" name="push" xmi:type="uml:AnyReceiveEvent"/>
     <effect xmi:id="e=" name="tries++" xmi:type="uml:OpaqueBehavior"/>
    </transition>
    <transition xmi:type="uml:Transition" source="op/n=" target="sh+t=" kind="external">
     <ownedMember xmi:id="e2=" name="5s" xmi:type="uml:TimeEvent"/>
     <trigger xmi:id="tr2=" xmi:type="uml:Trigger" name="5s" event="e2="/>
     <trigger xmi:id="e2=" name="5s" xmi:type="uml:TimeEvent"/>
    </transition>
    <transition xmi:type="uml:Transition" source="op/n=" target="op/n=" kind="local">
     <trigger xmi:id="e3=" name="push" xmi:type="uml:AnyReceiveEvent"/></transition>
   </region>
  </ownedMember>
 </packagedElement>
 <packagedElement xmi:id="int_id" xmi:type="uml:DataType" name="int"/>
</uml:Model>
</xmi:XMI>)";

constexpr const char* kArgoUml = R"(<?xml version = '1.0' encoding = 'UTF-8' ?>
<XMI xmi.version = '1.2'><XMI.content>
<UML:Model xmi.id='m'><UML:Namespace.ownedElement>
 <UML:Stereotype xmi.id='queue' name='queue'/><UML:Stereotype xmi.id='end' name='end'/>
 <UML:TagDefinition xmi.id='size' name='size'/><UML:DataType xmi.id='int' name='int'/>
 <UML:Class xmi.id='bus' name='Bus'>
  <UML:ModelElement.stereotype><UML:Stereotype xmi.idref='queue'/></UML:ModelElement.stereotype>
  <UML:ModelElement.taggedValue>
   <UML:TaggedValue xmi.id='v'><UML:TaggedValue.dataValue>3</UML:TaggedValue.dataValue>
    <UML:TaggedValue.type><UML:TagDefinition xmi.idref='size'/></UML:TaggedValue.type>
   </UML:TaggedValue>
   <UML:TaggedValue tag='policy' value='set'/>
  </UML:ModelElement.taggedValue>
 </UML:Class>
 <UML:Class xmi.id='door' name='Door'><UML:Classifier.feature>
  <UML:Attribute xmi.id='tries' name='tries' type='int'><UML:Attribute.initialValue>
   <UML:Expression body='1'/></UML:Attribute.initialValue></UML:Attribute>
 </UML:Classifier.feature></UML:Class>
 <UML:SignalEvent xmi.id='push' name='push'/>
 <UML:StateMachine xmi.id='sm' context='door'>
  <UML:StateMachine.top><UML:CompositeState xmi.id='top' name='top'><UML:CompositeState.subvertex>
   <UML:Pseudostate xmi.id='i' kind='initial'/>
   <UML:SimpleState xmi.id='shut' name='Shut' stereotype='end'/>
   <UML:SimpleState xmi.id='open' name='Open'><UML:State.entry>
    <UML:UninterpretedAction xmi.id='n' name='send chime'/></UML:State.entry>
    <UML:State.internalTransition><UML:Transition xmi.idref='t3'/></UML:State.internalTransition>
   </UML:SimpleState>
  </UML:CompositeState.subvertex></UML:CompositeState></UML:StateMachine.top>
  <UML:StateMachine.transitions>
   <UML:Transition xmi.id='t0' source='i' target='shut'/>
   <UML:Transition xmi.id='t1'>
    <UML:Transition.guard><UML:Guard xmi.id='g'><UML:Guard.expression>
     <UML:BooleanExpression body='tries &lt; 3'/>
    </UML:Guard.expression></UML:Guard></UML:Transition.guard>
    <UML:Transition.effect><UML:CallAction xmi.id='e' name='anon'><UML:Action.script>
     <UML:ActionExpression body='tries++'/>
    </UML:Action.script></UML:CallAction></UML:Transition.effect>
    <UML:Transition.trigger><UML:SignalEvent xmi.idref='push'/></UML:Transition.trigger>
    <UML:Transition.source><UML:SimpleState xmi.idref='shut'/></UML:Transition.source>
    <UML:Transition.target><UML:SimpleState xmi.idref='open'/></UML:Transition.target>
   </UML:Transition>
   <UML:Transition xmi.id='t2' source='open' target='shut'><UML:Transition.trigger>
    <UML:TimeEvent xmi.id='late'><UML:TimeEvent.when><UML:TimeExpression body='5s'/>
    </UML:TimeEvent.when></UML:TimeEvent></UML:Transition.trigger></UML:Transition>
   <UML:Transition xmi.id='t3' trigger='push'/>
  </UML:StateMachine.transitions>
 </UML:StateMachine>
</UML:Namespace.ownedElement></UML:Model>
</XMI.content></XMI>)";

TEST(Dialects, Papyrus) { EXPECT_EQ(Described(Write("door.uml", kPapyrus)), kDoor); }
TEST(Dialects, MagicDraw) { EXPECT_EQ(Described(Write("door.xml", kMagicDraw)), kDoor); }
TEST(Dialects, StarUml) { EXPECT_EQ(Described(Write("door.xmi", kStarUml)), kDoor); }
TEST(Dialects, ArgoUml) { EXPECT_EQ(Described(Write("door.xmi", kArgoUml)), kDoor); }

TEST(Dialects, EnterpriseArchitect) {
  EXPECT_EQ(Described(Write("door.xml", kEnterpriseArchitect)), kDoor);
}

TEST(Dialects, Xmi10SpellsOutPathsAndValues) {
  const std::string file = absl::StrReplaceAll(
      R"(<XMI xmi.version='1.0'><XMI.content><@StateMachine xmi.id='m'><~>Old</~>
      <@StateMachine.top><@CompositeState xmi.id='top'><@CompositeState.subvertex>
       <@Pseudostate xmi.id='i'><@Pseudostate.kind xmi.value='initial'/></@Pseudostate>
       <@State xmi.id='a'><~>A</~></@State>
       <@Pseudostate xmi.id='f'><@Pseudostate.kind xmi.value='final'/></@Pseudostate>
      </@CompositeState.subvertex></@CompositeState></@StateMachine.top>
      <@StateMachine.transitions><@Transition xmi.id='t'>
       <@Transition.source><@StateVertex xmi.idref='i'/></@Transition.source>
       <@Transition.target><@StateVertex xmi.idref='a'/></@Transition.target>
      </@Transition></@StateMachine.transitions></@StateMachine></XMI.content></XMI>)",
      {{"@", "Behavioral_Elements.State_Machines."}, {"~", "Foundation.Core.ModelElement.name"}});
  EXPECT_THAT(Described(Write("old.xml", file)),
              Has("chart Old\n  initial initial\n  state A\n  final final\n  initial -> A\n"));
}

TEST(Dialects, TheWayAFileIsSavedChangesNothing) {
  const std::string windows = absl::StrReplaceAll(kPapyrus, {{"\n", "\r\n"}});
  std::string wide = "\xFF\xFE";
  for (const char letter : windows) wide += {letter, '\0'};
  for (const std::string& bytes : {"\xEF\xBB\xBF" + windows, wide}) {
    const std::string path = Write("DOOR.XML", bytes);
    EXPECT_TRUE(IsDesignFile(path));
    EXPECT_EQ(Described(path), kDoor);
  }
  const std::string accented = absl::StrReplaceAll(kEnterpriseArchitect, {{"Open", "\xD6ppen"}});
  EXPECT_THAT(Described(Write("door.xml", accented)), Has("state Öppen\n"));
}

TEST(Dialects, AProjectFileSaysHowToExportIt) {
  for (const auto& [name, tool] :
       {std::pair("a.zargo", "ArgoUML"), std::pair("a.mdzip", "MagicDraw"),
        std::pair("a.mdj", "StarUML"), std::pair("A.EAP", "Enterprise Architect")}) {
    const std::string path = Write(name, "PK\x03\x04");
    EXPECT_TRUE(IsDesignFile(path));
    EXPECT_THAT(Described(path), Has(name, tool, "XMI"));
  }
  EXPECT_THAT(Described(Write("a.uml", "<XPD:PROJECT/>")), Has("StarUML 1 project"));
  EXPECT_THAT(Described(Write("a.notation", "<xmi:XMI/>")), Has("the .uml file beside it"));
  EXPECT_THAT(Described(Write("a.xmi", "PK\x03\x04")), Has("ZIP archive"));
}

TEST(Dialects, OtherModelsAreNoDesigns) {
  EXPECT_FALSE(IsDesignFile(Write("a.xml", "<nta><template/></nta>")));
  EXPECT_FALSE(IsDesignFile(Write("b.xml", "<sspaceex/>")));
  EXPECT_FALSE(IsDesignFile(Write("a.xta", "clock x;")));
  EXPECT_TRUE(IsDesignFile(Write("c.xml", "<scxml/>")));
  EXPECT_THAT(Described(Write("a.xml", "<nta/>")), Has("a.xml: error: this is not XMI or SCXML"));
}

}  // namespace
}  // namespace lockstep::statechart::files
