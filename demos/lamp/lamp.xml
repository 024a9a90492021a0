<?xml version="1.0" encoding="utf-8"?>
<nta>
  <declaration>// A touch lamp with a dimmer. One time unit is 10 ms.
const int TOUCH = 20;   // A shorter grasp is ignored.
const int HOLD = 50;    // A longer one dims.
const int STEP = 100;   // The dimmer's period.
const int SLACK = 5;    // Each of those may be this late.
const int LATENCY = 5;  // A new level is reported within this time.
const int TOP = 10;

chan grasp, release;    // Inputs.
chan level;             // The output, which carries `shown`.
int[0,TOP] shown;

chan touch, hold, letGo, changed;  // Inside the lamp.
int[0,TOP] brightness;</declaration>
  <template>
    <name>Pad</name>
    <declaration>// Tells touches from holds.
clock x;</declaration>
    <location id="id0" x="0" y="0">
      <name x="-30" y="-36">Idle</name>
    </location>
    <location id="id1" x="260" y="0">
      <name x="230" y="-36">Brushed</name>
      <label kind="invariant" x="210" y="18">x &lt;= TOUCH + SLACK</label>
    </location>
    <location id="id2" x="520" y="0">
      <name x="490" y="-36">Touched</name>
      <label kind="invariant" x="470" y="18">x &lt;= HOLD + SLACK</label>
    </location>
    <location id="id3" x="780" y="0">
      <name x="750" y="-36">Held</name>
    </location>
    <location id="id4" x="520" y="140">
      <name x="490" y="104">Tapped</name>
      <committed/>
    </location>
    <location id="id5" x="780" y="220">
      <name x="750" y="184">Dropped</name>
      <committed/>
    </location>
    <init ref="id0"/>
    <transition>
      <source ref="id0"/>
      <target ref="id1"/>
      <label kind="synchronisation" x="100" y="-38">grasp?</label>
      <label kind="assignment" x="100" y="-21">x = 0</label>
    </transition>
    <transition>
      <source ref="id1"/>
      <target ref="id0"/>
      <label kind="synchronisation" x="100" y="-104">release?</label>
      <nail x="210" y="-80"/>
      <nail x="50" y="-80"/>
    </transition>
    <transition>
      <source ref="id1"/>
      <target ref="id2"/>
      <label kind="guard" x="345" y="-21">x &gt;= TOUCH</label>
    </transition>
    <transition>
      <source ref="id2"/>
      <target ref="id4"/>
      <label kind="synchronisation" x="528" y="60">release?</label>
    </transition>
    <transition>
      <source ref="id4"/>
      <target ref="id0"/>
      <label kind="synchronisation" x="280" y="119">touch!</label>
      <nail x="100" y="140"/>
    </transition>
    <transition>
      <source ref="id2"/>
      <target ref="id3"/>
      <label kind="guard" x="610" y="-38">x &gt;= HOLD</label>
      <label kind="synchronisation" x="610" y="-21">hold!</label>
    </transition>
    <transition>
      <source ref="id3"/>
      <target ref="id5"/>
      <label kind="synchronisation" x="788" y="100">release?</label>
    </transition>
    <transition>
      <source ref="id5"/>
      <target ref="id0"/>
      <label kind="synchronisation" x="380" y="199">letGo!</label>
      <nail x="0" y="220"/>
    </transition>
  </template>
  <template>
    <name>Light</name>
    <declaration>// Switches and dims.
clock x;
bool on = false;
bool up = true;
int[0,TOP] remembered = TOP / 2;</declaration>
    <location id="id6" x="0" y="0">
      <name x="-30" y="-36">Steady</name>
    </location>
    <location id="id7" x="0" y="-260">
      <name x="-30" y="-296">Switched</name>
      <committed/>
    </location>
    <location id="id8" x="520" y="0">
      <name x="490" y="-36">Dimming</name>
      <label kind="invariant" x="470" y="18">x &lt;= STEP + SLACK</label>
    </location>
    <location id="id9" x="520" y="-260">
      <name x="490" y="-296">Stepped</name>
      <committed/>
    </location>
    <init ref="id6"/>
    <transition>
      <source ref="id6"/>
      <target ref="id7"/>
      <label kind="guard" x="-400" y="-180">on</label>
      <label kind="synchronisation" x="-400" y="-163">touch?</label>
      <label kind="assignment" x="-400" y="-146">on = false,
remembered = brightness,
brightness = 0</label>
      <nail x="-200" y="-60"/>
      <nail x="-200" y="-200"/>
    </transition>
    <transition>
      <source ref="id6"/>
      <target ref="id7"/>
      <label kind="guard" x="-190" y="-160">!on</label>
      <label kind="synchronisation" x="-190" y="-143">touch?</label>
      <label kind="assignment" x="-190" y="-126">on = true,
brightness = remembered</label>
    </transition>
    <transition>
      <source ref="id7"/>
      <target ref="id6"/>
      <label kind="synchronisation" x="68" y="-170">changed!</label>
      <nail x="60" y="-200"/>
      <nail x="60" y="-80"/>
    </transition>
    <transition>
      <source ref="id6"/>
      <target ref="id9"/>
      <label kind="guard" x="190" y="-240">up</label>
      <label kind="synchronisation" x="190" y="-223">hold?</label>
      <label kind="assignment" x="190" y="-206">on = true, x = 0,
brightness = remembered</label>
    </transition>
    <transition>
      <source ref="id6"/>
      <target ref="id8"/>
      <label kind="guard" x="220" y="-72">!up</label>
      <label kind="synchronisation" x="220" y="-55">hold?</label>
      <label kind="assignment" x="220" y="-38">on = true, x = 0,
remembered = brightness</label>
    </transition>
    <transition>
      <source ref="id8"/>
      <target ref="id9"/>
      <label kind="guard" x="648" y="-150">x &gt;= STEP &amp;&amp; brightness != (up ? TOP : 0)</label>
      <label kind="assignment" x="648" y="-133">brightness += (up ? 1 : -1), x = 0</label>
      <nail x="640" y="-60"/>
      <nail x="640" y="-200"/>
    </transition>
    <transition>
      <source ref="id9"/>
      <target ref="id8"/>
      <label kind="synchronisation" x="528" y="-140">changed!</label>
    </transition>
    <transition>
      <source ref="id8"/>
      <target ref="id8"/>
      <label kind="guard" x="688" y="20">x &gt;= STEP &amp;&amp; brightness == (up ? TOP : 0)</label>
      <label kind="assignment" x="688" y="37">up = !up, x = 0</label>
      <nail x="680" y="0"/>
      <nail x="680" y="70"/>
    </transition>
    <transition>
      <source ref="id8"/>
      <target ref="id6"/>
      <label kind="synchronisation" x="230" y="104">letGo?</label>
      <label kind="assignment" x="230" y="121">up = !up</label>
      <nail x="440" y="100"/>
      <nail x="80" y="100"/>
    </transition>
  </template>
  <template>
    <name>Reporter</name>
    <declaration>// Reports each new level.
clock x;</declaration>
    <location id="id10" x="0" y="0">
      <name x="-30" y="-36">Quiet</name>
    </location>
    <location id="id11" x="280" y="0">
      <name x="250" y="-36">Due</name>
      <label kind="invariant" x="230" y="18">x &lt;= LATENCY</label>
    </location>
    <init ref="id10"/>
    <transition>
      <source ref="id10"/>
      <target ref="id11"/>
      <label kind="synchronisation" x="110" y="-38">changed?</label>
      <label kind="assignment" x="110" y="-21">x = 0</label>
    </transition>
    <transition>
      <source ref="id11"/>
      <target ref="id10"/>
      <label kind="synchronisation" x="80" y="84">level!</label>
      <label kind="assignment" x="80" y="101">shown = brightness</label>
      <nail x="220" y="80"/>
      <nail x="60" y="80"/>
    </transition>
  </template>
  <template>
    <name>User</name>
    <declaration>// The environment: it waits from 10 ms to 20 s between actions.
clock x;</declaration>
    <location id="id12" x="0" y="0">
      <name x="-30" y="-36">Away</name>
      <label kind="invariant" x="-50" y="18">x &lt;= 2000</label>
    </location>
    <location id="id13" x="300" y="0">
      <name x="270" y="-36">Holding</name>
      <label kind="invariant" x="250" y="18">x &lt;= 2000</label>
    </location>
    <init ref="id12"/>
    <transition>
      <source ref="id12"/>
      <target ref="id13"/>
      <label kind="guard" x="125" y="-55">x &gt;= 1</label>
      <label kind="synchronisation" x="125" y="-38">grasp!</label>
      <label kind="assignment" x="125" y="-21">x = 0</label>
    </transition>
    <transition>
      <source ref="id13"/>
      <target ref="id12"/>
      <label kind="guard" x="125" y="84">x &gt;= 1</label>
      <label kind="synchronisation" x="125" y="101">release!</label>
      <label kind="assignment" x="125" y="118">x = 0</label>
      <nail x="240" y="80"/>
      <nail x="60" y="80"/>
    </transition>
    <transition>
      <source ref="id12"/>
      <target ref="id12"/>
      <label kind="synchronisation" x="-140" y="-8">level?</label>
      <nail x="-90" y="-30"/>
      <nail x="-90" y="30"/>
    </transition>
    <transition>
      <source ref="id13"/>
      <target ref="id13"/>
      <label kind="synchronisation" x="398" y="-8">level?</label>
      <nail x="390" y="-30"/>
      <nail x="390" y="30"/>
    </transition>
  </template>
  <system>system Pad, Light, Reporter, User;</system>
  <queries>
    <query>
      <formula>E&lt;&gt; shown == TOP</formula>
      <comment>The lamp can reach full brightness.</comment>
    </query>
    <query>
      <formula>A[] Light.Dimming imply Light.on</formula>
      <comment>It dims only while it is on.</comment>
    </query>
  </queries>
</nta>
