<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE nta PUBLIC '-//Uppaal Team//DTD Flat System 1.1//EN' 'flat-1_2.dtd'>
<nta>
  <declaration>// A door (Tür, døren) that closes by itself.
const int HOLD = 5;
chan push;
int[0,3] visits;</declaration>
  <template>
    <name>Door</name>
    <parameter>const int hold</parameter>
    <declaration>clock x;</declaration>
    <location id="id0" x="0" y="0"><name>shut</name></location>
    <location id="id1" x="200" y="0">
      <name>open</name>
      <label kind="invariant">x &lt;= hold</label>
      <label kind="comments">Für Gäste</label>
    </location>
    <init ref="id0"/>
    <transition>
      <source ref="id0"/><target ref="id1"/>
      <label kind="synchronisation">push?</label>
      <label kind="assignment">x = 0,
visits++</label>
    </transition>
    <transition>
      <source ref="id1"/><target ref="id0"/>
      <label kind="guard"><![CDATA[x > hold - 1 && true]]></label>
      <nail x="100" y="50"/>
    </transition>
  </template>
  <template>
    <name>Guest</name>
    <location id="id0"/>
    <branchpoint id="id1"/>
    <init ref="id0"/>
    <transition>
      <source ref="id0"/><target ref="id1"/>
      <label kind="select">i : int[0,1]</label>
      <label kind="guard">visits + i &lt; 2</label>
      <label kind="synchronisation">push!</label>
    </transition>
    <transition>
      <source ref="id1"/><target ref="id0"/>
      <label kind="probability">1 + i</label>
    </transition>
  </template>
  <system>Front = Door(HOLD);
system Front, Guest;</system>
  <queries>
    <query><formula></formula><comment>A heading</comment></query>
    <query><formula>E&lt;&gt; visits == 2 and Front.shut</formula></query>
    <query><formula>A[] Front.open imply forall (i : int[5,6]) Front.x &lt;= i</formula></query>
    <query><formula>A[] deadlock imply visits == 2</formula></query>
    <query><formula>Front.open --&gt; Front.shut</formula></query>
  </queries>
</nta>
