<?xml version="1.0" encoding="utf-8"?>
<nta>
  <declaration>// The controller of a cold room. One unit is a second, and temperatures are in tenths of a degree.
const int MINUTE = 60, HOUR = 60 * MINUTE;

const int COLDEST = -100, WARMEST = 200;  // What the sensor can read.
const int LOW_LIMIT = -20, SETPOINT = 20, CUT_IN = 40, HIGH_LIMIT = 80;
typedef int[COLDEST, WARMEST] tenths_t;

// Each sample, 1.2 s apart, closes a fifth of the gap to the sensor. The widest gap takes 32.
const int SETTLING = 39;

const int LEAST_ON = 3 * MINUTE, LEAST_OFF = 5 * MINUTE, RUN_ON = 2 * MINUTE;
const int DEFROST_INTERVAL = 6 * HOUR, DEFROST_LENGTH = 20 * MINUTE, RECOVERY = HOUR;
const int ALARM_DELAY = 10 * MINUTE, LONG_ALARM_DELAY = 30 * MINUTE;

// Two real-valued signals, each known only to lie between its bounds.
tenths_t sensorLow = 30, sensorHigh = 30;  // The latest reading.
tenths_t low = 30, high = 30;              // The calculated temperature.
chan temperature;
broadcast chan display;

// The relays. Their channels are urgent, so each must switch as soon as its guard holds.
int[0, 1] cooling, blowing, heating, highRinging, lowRinging;
urgent broadcast chan compressor, fan, defrost, high_alarm, low_alarm;

urgent broadcast chan now;  // Makes an internal edge urgent.
bool tooCold, cold, warm, tooWarm;
bool defrostWanted, recovering = true;</declaration>
  <template>
    <name>Calculation</name>
    <declaration>// The calculated temperature creeps from where it was to the latest reading. So its interval widens
// to take in each reading, and narrows to that reading once it has had time to settle.
clock x;      // Since the latest reading.
clock shown;  // Since the latest display.

void widen() {
  low = low &lt;? sensorLow;
  high = high &gt;? sensorHigh;
}

void narrow() {
  low = sensorLow;
  high = sensorHigh;
}</declaration>
    <location id="calculation_settled" x="0" y="0">
      <name x="-131" y="-16">Settled</name>
      <label kind="invariant" x="-131" y="1">shown &lt;= MINUTE</label>
    </location>
    <location id="calculation_read" x="220" y="-140">
      <name x="206" y="-179">Read</name>
      <committed/>
    </location>
    <location id="calculation_settling" x="440" y="0">
      <name x="466" y="-24">Settling</name>
      <label kind="invariant" x="466" y="-7">x &lt;= SETTLING &amp;&amp;
shown &lt;= MINUTE</label>
    </location>
    <location id="calculation_shown" x="440" y="200">
      <name x="423" y="222">Shown</name>
      <committed/>
    </location>
    <init ref="calculation_settled"/>
    <transition>
      <source ref="calculation_settled"/>
      <target ref="calculation_read"/>
      <label kind="synchronisation" x="10" y="-100">temperature?</label>
    </transition>
    <transition>
      <source ref="calculation_read"/>
      <target ref="calculation_settling"/>
      <label kind="assignment" x="240" y="-56">widen(), x = 0</label>
    </transition>
    <transition>
      <source ref="calculation_settling"/>
      <target ref="calculation_read"/>
      <label kind="synchronisation" x="350" y="-162">temperature?</label>
      <nail x="440" y="-140"/>
    </transition>
    <transition>
      <source ref="calculation_settling"/>
      <target ref="calculation_settled"/>
      <label kind="guard" x="160" y="6">x == SETTLING</label>
      <label kind="assignment" x="160" y="23">narrow()</label>
    </transition>
    <transition>
      <source ref="calculation_settled"/>
      <target ref="calculation_settled"/>
      <label kind="guard" x="-56" y="108">shown == MINUTE</label>
      <label kind="synchronisation" x="-56" y="125">display!</label>
      <label kind="assignment" x="-56" y="142">shown = 0</label>
      <nail x="-40" y="100"/>
      <nail x="40" y="100"/>
    </transition>
    <transition>
      <source ref="calculation_settling"/>
      <target ref="calculation_shown"/>
      <label kind="guard" x="490" y="76">shown == MINUTE</label>
      <label kind="synchronisation" x="490" y="93">display!</label>
      <label kind="assignment" x="490" y="110">shown = 0</label>
      <nail x="480" y="100"/>
    </transition>
    <transition>
      <source ref="calculation_shown"/>
      <target ref="calculation_settling"/>
      <label kind="assignment" x="340" y="92">widen()</label>
      <nail x="400" y="100"/>
    </transition>
  </template>
  <template>
    <name>Band</name>
    <declaration>// Where the calculated temperature is among the four thresholds. It crosses one only towards the
// sensor, at some time before its interval has left the band.</declaration>
    <location id="band_right" x="0" y="0">
      <name x="40" y="-16">Right</name>
      <label kind="invariant" x="40" y="1">high &gt; SETPOINT &amp;&amp; low &lt;= CUT_IN</label>
    </location>
    <location id="band_toocold" x="0" y="260">
      <name x="40" y="244">TooCold</name>
      <label kind="invariant" x="40" y="261">low &lt;= LOW_LIMIT</label>
    </location>
    <location id="band_cold" x="0" y="130">
      <name x="40" y="114">Cold</name>
      <label kind="invariant" x="40" y="131">high &gt; LOW_LIMIT &amp;&amp; low &lt;= SETPOINT</label>
    </location>
    <location id="band_warm" x="0" y="-130">
      <name x="40" y="-146">Warm</name>
      <label kind="invariant" x="40" y="-129">high &gt; CUT_IN &amp;&amp; low &lt;= HIGH_LIMIT</label>
    </location>
    <location id="band_toowarm" x="0" y="-260">
      <name x="40" y="-276">TooWarm</name>
      <label kind="invariant" x="40" y="-259">high &gt; HIGH_LIMIT</label>
    </location>
    <init ref="band_right"/>
    <transition>
      <source ref="band_toocold"/>
      <target ref="band_cold"/>
      <label kind="guard" x="-210" y="178">sensorHigh &gt; LOW_LIMIT</label>
      <label kind="assignment" x="-210" y="195">tooCold = false</label>
      <nail x="-30" y="195"/>
    </transition>
    <transition>
      <source ref="band_cold"/>
      <target ref="band_toocold"/>
      <label kind="guard" x="40" y="178">sensorHigh &lt;= LOW_LIMIT</label>
      <label kind="assignment" x="40" y="195">tooCold = true</label>
      <nail x="30" y="195"/>
    </transition>
    <transition>
      <source ref="band_cold"/>
      <target ref="band_right"/>
      <label kind="guard" x="-210" y="48">sensorHigh &gt; SETPOINT</label>
      <label kind="assignment" x="-210" y="65">cold = false</label>
      <nail x="-30" y="65"/>
    </transition>
    <transition>
      <source ref="band_right"/>
      <target ref="band_cold"/>
      <label kind="guard" x="40" y="48">sensorHigh &lt;= SETPOINT</label>
      <label kind="assignment" x="40" y="65">cold = true</label>
      <nail x="30" y="65"/>
    </transition>
    <transition>
      <source ref="band_right"/>
      <target ref="band_warm"/>
      <label kind="guard" x="-210" y="-82">sensorHigh &gt; CUT_IN</label>
      <label kind="assignment" x="-210" y="-65">warm = true</label>
      <nail x="-30" y="-65"/>
    </transition>
    <transition>
      <source ref="band_warm"/>
      <target ref="band_right"/>
      <label kind="guard" x="40" y="-82">sensorHigh &lt;= CUT_IN</label>
      <label kind="assignment" x="40" y="-65">warm = false</label>
      <nail x="30" y="-65"/>
    </transition>
    <transition>
      <source ref="band_warm"/>
      <target ref="band_toowarm"/>
      <label kind="guard" x="-210" y="-212">sensorHigh &gt; HIGH_LIMIT</label>
      <label kind="assignment" x="-210" y="-195">tooWarm = true</label>
      <nail x="-30" y="-195"/>
    </transition>
    <transition>
      <source ref="band_toowarm"/>
      <target ref="band_warm"/>
      <label kind="guard" x="40" y="-212">sensorHigh &lt;= HIGH_LIMIT</label>
      <label kind="assignment" x="40" y="-195">tooWarm = false</label>
      <nail x="30" y="-195"/>
    </transition>
  </template>
  <template>
    <name>Compressor</name>
    <declaration>clock x;  // Since it switched.</declaration>
    <location id="compressor_mustrest" x="0" y="0">
      <name x="-49" y="-56">MustRest</name>
      <label kind="invariant" x="-49" y="-39">x &lt;= LEAST_OFF</label>
    </location>
    <location id="compressor_off" x="320" y="0">
      <name x="310" y="-39">Off</name>
    </location>
    <location id="compressor_mustrun" x="320" y="180">
      <name x="275" y="202">MustRun</name>
      <label kind="invariant" x="275" y="219">x &lt;= LEAST_ON</label>
    </location>
    <location id="compressor_on" x="0" y="180">
      <name x="-7" y="202">On</name>
    </location>
    <init ref="compressor_mustrest"/>
    <transition>
      <source ref="compressor_mustrest"/>
      <target ref="compressor_off"/>
      <label kind="guard" x="110" y="-22">x == LEAST_OFF</label>
    </transition>
    <transition>
      <source ref="compressor_off"/>
      <target ref="compressor_mustrun"/>
      <label kind="guard" x="330" y="64">warm &amp;&amp; !defrostWanted</label>
      <label kind="synchronisation" x="330" y="81">compressor!</label>
      <label kind="assignment" x="330" y="98">cooling = 1, x = 0</label>
    </transition>
    <transition>
      <source ref="compressor_mustrun"/>
      <target ref="compressor_on"/>
      <label kind="guard" x="110" y="186">x == LEAST_ON</label>
    </transition>
    <transition>
      <source ref="compressor_on"/>
      <target ref="compressor_mustrest"/>
      <label kind="guard" x="10" y="64">cold || defrostWanted</label>
      <label kind="synchronisation" x="10" y="81">compressor!</label>
      <label kind="assignment" x="10" y="98">cooling = 0, x = 0</label>
    </transition>
  </template>
  <template>
    <name>Fan</name>
    <declaration>// It runs with the compressor and for a while after, but never into a defrost.
clock x;</declaration>
    <location id="fan_off" x="0" y="0">
      <name x="-10" y="-39">Off</name>
    </location>
    <location id="fan_on" x="360" y="0">
      <name x="353" y="-39">On</name>
    </location>
    <location id="fan_runningon" x="360" y="200">
      <name x="322" y="222">RunningOn</name>
      <label kind="invariant" x="322" y="239">x &lt;= RUN_ON</label>
    </location>
    <location id="fan_stopping" x="0" y="200">
      <name x="-28" y="222">Stopping</name>
    </location>
    <init ref="fan_off"/>
    <transition>
      <source ref="fan_off"/>
      <target ref="fan_on"/>
      <label kind="guard" x="140" y="-58">cooling</label>
      <label kind="synchronisation" x="140" y="-41">fan!</label>
      <label kind="assignment" x="140" y="-24">blowing = 1</label>
    </transition>
    <transition>
      <source ref="fan_on"/>
      <target ref="fan_runningon"/>
      <label kind="guard" x="370" y="74">!cooling</label>
      <label kind="synchronisation" x="370" y="91">now!</label>
      <label kind="assignment" x="370" y="108">x = 0</label>
    </transition>
    <transition>
      <source ref="fan_runningon"/>
      <target ref="fan_stopping"/>
      <label kind="guard" x="140" y="236">x == RUN_ON</label>
      <nail x="180" y="230"/>
    </transition>
    <transition>
      <source ref="fan_runningon"/>
      <target ref="fan_stopping"/>
      <label kind="guard" x="136" y="130">defrostWanted</label>
      <label kind="synchronisation" x="136" y="147">now!</label>
      <nail x="180" y="170"/>
    </transition>
    <transition>
      <source ref="fan_stopping"/>
      <target ref="fan_off"/>
      <label kind="synchronisation" x="10" y="82">fan!</label>
      <label kind="assignment" x="10" y="99">blowing = 0</label>
    </transition>
  </template>
  <template>
    <name>Defrost</name>
    <declaration>// The room recovers from the start of the controller, and from each defrost, for a while.
clock x, cycle;</declaration>
    <location id="defrost_recovering" x="0" y="0">
      <name x="-45" y="-56">Recovering</name>
      <label kind="invariant" x="-45" y="-39">x &lt;= RECOVERY</label>
    </location>
    <location id="defrost_idle" x="380" y="0">
      <name x="293" y="-56">Idle</name>
      <label kind="invariant" x="293" y="-39">cycle &lt;= DEFROST_INTERVAL</label>
    </location>
    <location id="defrost_wanted" x="380" y="200">
      <name x="359" y="222">Wanted</name>
    </location>
    <location id="defrost_heating" x="0" y="200">
      <name x="-66" y="222">Heating</name>
      <label kind="invariant" x="-66" y="239">x &lt;= DEFROST_LENGTH</label>
    </location>
    <location id="defrost_ending" x="0" y="100">
      <name x="-68" y="92">Ending</name>
    </location>
    <init ref="defrost_recovering"/>
    <transition>
      <source ref="defrost_recovering"/>
      <target ref="defrost_idle"/>
      <label kind="guard" x="120" y="6">x == RECOVERY</label>
      <label kind="assignment" x="120" y="23">recovering = false</label>
    </transition>
    <transition>
      <source ref="defrost_idle"/>
      <target ref="defrost_wanted"/>
      <label kind="guard" x="390" y="74">cycle == DEFROST_INTERVAL</label>
      <label kind="assignment" x="390" y="91">defrostWanted = true,
cycle = 0</label>
    </transition>
    <transition>
      <source ref="defrost_wanted"/>
      <target ref="defrost_heating"/>
      <label kind="guard" x="130" y="206">!cooling &amp;&amp; !blowing</label>
      <label kind="synchronisation" x="130" y="223">defrost!</label>
      <label kind="assignment" x="130" y="240">heating = 1, x = 0,
recovering = true</label>
    </transition>
    <transition>
      <source ref="defrost_heating"/>
      <target ref="defrost_ending"/>
      <label kind="guard" x="10" y="142">x == DEFROST_LENGTH</label>
    </transition>
    <transition>
      <source ref="defrost_ending"/>
      <target ref="defrost_recovering"/>
      <label kind="synchronisation" x="-170" y="24">defrost!</label>
      <label kind="assignment" x="-170" y="41">heating = 0, x = 0,
defrostWanted = false</label>
    </transition>
  </template>
  <template>
    <name>Alarm</name>
    <parameter>bool &amp;beyond, int[0, 1] &amp;ringing, urgent broadcast chan &amp;relay</parameter>
    <declaration>// It rings when the temperature has been beyond its limit for a delay, which is the long one if the
// room was recovering when the limit was passed.
clock x;</declaration>
    <location id="alarm_quiet" x="0" y="0">
      <name x="-61" y="-8">Quiet</name>
    </location>
    <location id="alarm_waiting" x="340" y="-130">
      <name x="284" y="-186">Waiting</name>
      <label kind="invariant" x="284" y="-169">x &lt;= ALARM_DELAY</label>
    </location>
    <location id="alarm_waitinglong" x="340" y="130">
      <name x="267" y="152">WaitingLong</name>
      <label kind="invariant" x="267" y="169">x &lt;= LONG_ALARM_DELAY</label>
    </location>
    <location id="alarm_due" x="600" y="0">
      <name x="626" y="-8">Due</name>
    </location>
    <location id="alarm_ringing" x="340" y="0">
      <name x="316" y="-39">Ringing</name>
    </location>
    <init ref="alarm_quiet"/>
    <transition>
      <source ref="alarm_quiet"/>
      <target ref="alarm_waiting"/>
      <label kind="guard" x="60" y="-188">beyond &amp;&amp; !recovering</label>
      <label kind="synchronisation" x="60" y="-171">now!</label>
      <label kind="assignment" x="60" y="-154">x = 0</label>
      <nail x="0" y="-130"/>
    </transition>
    <transition>
      <source ref="alarm_waiting"/>
      <target ref="alarm_quiet"/>
      <label kind="guard" x="110" y="-102">!beyond</label>
      <label kind="synchronisation" x="110" y="-85">now!</label>
    </transition>
    <transition>
      <source ref="alarm_quiet"/>
      <target ref="alarm_waitinglong"/>
      <label kind="guard" x="60" y="136">beyond &amp;&amp; recovering</label>
      <label kind="synchronisation" x="60" y="153">now!</label>
      <label kind="assignment" x="60" y="170">x = 0</label>
      <nail x="0" y="130"/>
    </transition>
    <transition>
      <source ref="alarm_waitinglong"/>
      <target ref="alarm_quiet"/>
      <label kind="guard" x="110" y="70">!beyond</label>
      <label kind="synchronisation" x="110" y="87">now!</label>
    </transition>
    <transition>
      <source ref="alarm_waiting"/>
      <target ref="alarm_due"/>
      <label kind="guard" x="450" y="-152">x == ALARM_DELAY</label>
      <nail x="600" y="-130"/>
    </transition>
    <transition>
      <source ref="alarm_waitinglong"/>
      <target ref="alarm_due"/>
      <label kind="guard" x="440" y="108">x == LONG_ALARM_DELAY</label>
      <nail x="600" y="130"/>
    </transition>
    <transition>
      <source ref="alarm_due"/>
      <target ref="alarm_ringing"/>
      <label kind="synchronisation" x="430" y="6">relay!</label>
      <label kind="assignment" x="430" y="23">ringing = 1</label>
    </transition>
    <transition>
      <source ref="alarm_ringing"/>
      <target ref="alarm_quiet"/>
      <label kind="guard" x="220" y="-20">!beyond</label>
      <label kind="synchronisation" x="220" y="-3">relay!</label>
      <label kind="assignment" x="220" y="14">ringing = 0</label>
    </transition>
  </template>
  <template>
    <name>Room</name>
    <declaration>// The environment. It ignores the relays, so that the controller meets every case. Its spells of
// heat and frost are either brief, or long enough for any alarm.
const int GAP = 20, STAY = 15 * MINUTE, LONG = 35 * MINUTE;
clock x;      // Since the latest reading.
clock spell;  // Since it came to this location.

void read(tenths_t from, tenths_t to) {
  sensorLow = from;
  sensorHigh = to;
  x = 0;
}</declaration>
    <location id="room_usual" x="0" y="0">
      <name x="34" y="-8">Usual</name>
    </location>
    <location id="room_dooropen" x="-300" y="-240">
      <name x="-328" y="-279">DoorOpen</name>
    </location>
    <location id="room_heat" x="300" y="-240">
      <name x="286" y="-279">Heat</name>
    </location>
    <location id="room_draught" x="-300" y="240">
      <name x="-324" y="262">Draught</name>
    </location>
    <location id="room_frost" x="300" y="240">
      <name x="283" y="262">Frost</name>
    </location>
    <init ref="room_usual"/>
    <transition>
      <source ref="room_usual"/>
      <target ref="room_usual"/>
      <label kind="guard" x="-230" y="-26">x &gt;= GAP</label>
      <label kind="synchronisation" x="-230" y="-9">temperature!</label>
      <label kind="assignment" x="-230" y="8">read(0, 60)</label>
      <nail x="-130" y="-22"/>
      <nail x="-130" y="22"/>
    </transition>
    <transition>
      <source ref="room_usual"/>
      <target ref="room_dooropen"/>
      <label kind="guard" x="-220" y="-320">x &gt;= GAP &amp;&amp; spell &gt;= STAY</label>
      <label kind="synchronisation" x="-220" y="-303">temperature!</label>
      <label kind="assignment" x="-220" y="-286">read(70, 120),
spell = 0</label>
      <nail x="-30" y="-240"/>
    </transition>
    <transition>
      <source ref="room_dooropen"/>
      <target ref="room_usual"/>
      <label kind="guard" x="-400" y="-156">x &gt;= GAP</label>
      <label kind="synchronisation" x="-400" y="-139">temperature!</label>
      <label kind="assignment" x="-400" y="-122">read(0, 60),
spell = 0</label>
      <nail x="-300" y="-90"/>
    </transition>
    <transition>
      <source ref="room_dooropen"/>
      <target ref="room_dooropen"/>
      <label kind="guard" x="-500" y="-266">x &gt;= GAP</label>
      <label kind="synchronisation" x="-500" y="-249">temperature!</label>
      <label kind="assignment" x="-500" y="-232">read(70, 120)</label>
      <nail x="-390" y="-264"/>
      <nail x="-390" y="-216"/>
    </transition>
    <transition>
      <source ref="room_usual"/>
      <target ref="room_heat"/>
      <label kind="guard" x="40" y="-320">x &gt;= GAP &amp;&amp; spell &gt;= STAY</label>
      <label kind="synchronisation" x="40" y="-303">temperature!</label>
      <label kind="assignment" x="40" y="-286">read(121, WARMEST),
spell = 0</label>
      <nail x="30" y="-240"/>
    </transition>
    <transition>
      <source ref="room_heat"/>
      <target ref="room_usual"/>
      <label kind="guard" x="310" y="-156">x &gt;= GAP &amp;&amp; spell &gt;= LONG</label>
      <label kind="synchronisation" x="310" y="-139">temperature!</label>
      <label kind="assignment" x="310" y="-122">read(0, 60),
spell = 0</label>
      <nail x="300" y="-90"/>
    </transition>
    <transition>
      <source ref="room_heat"/>
      <target ref="room_heat"/>
      <label kind="guard" x="400" y="-266">x &gt;= GAP</label>
      <label kind="synchronisation" x="400" y="-249">temperature!</label>
      <label kind="assignment" x="400" y="-232">read(121, WARMEST)</label>
      <nail x="390" y="-264"/>
      <nail x="390" y="-216"/>
    </transition>
    <transition>
      <source ref="room_usual"/>
      <target ref="room_draught"/>
      <label kind="guard" x="-220" y="248">x &gt;= GAP &amp;&amp; spell &gt;= STAY</label>
      <label kind="synchronisation" x="-220" y="265">temperature!</label>
      <label kind="assignment" x="-220" y="282">read(-50, -10),
spell = 0</label>
      <nail x="-30" y="240"/>
    </transition>
    <transition>
      <source ref="room_draught"/>
      <target ref="room_usual"/>
      <label kind="guard" x="-400" y="104">x &gt;= GAP</label>
      <label kind="synchronisation" x="-400" y="121">temperature!</label>
      <label kind="assignment" x="-400" y="138">read(0, 60),
spell = 0</label>
      <nail x="-300" y="90"/>
    </transition>
    <transition>
      <source ref="room_draught"/>
      <target ref="room_draught"/>
      <label kind="guard" x="-500" y="214">x &gt;= GAP</label>
      <label kind="synchronisation" x="-500" y="231">temperature!</label>
      <label kind="assignment" x="-500" y="248">read(-50, -10)</label>
      <nail x="-390" y="216"/>
      <nail x="-390" y="264"/>
    </transition>
    <transition>
      <source ref="room_usual"/>
      <target ref="room_frost"/>
      <label kind="guard" x="40" y="248">x &gt;= GAP &amp;&amp; spell &gt;= STAY</label>
      <label kind="synchronisation" x="40" y="265">temperature!</label>
      <label kind="assignment" x="40" y="282">read(COLDEST, -51),
spell = 0</label>
      <nail x="30" y="240"/>
    </transition>
    <transition>
      <source ref="room_frost"/>
      <target ref="room_usual"/>
      <label kind="guard" x="310" y="104">x &gt;= GAP &amp;&amp; spell &gt;= LONG</label>
      <label kind="synchronisation" x="310" y="121">temperature!</label>
      <label kind="assignment" x="310" y="138">read(0, 60),
spell = 0</label>
      <nail x="300" y="90"/>
    </transition>
    <transition>
      <source ref="room_frost"/>
      <target ref="room_frost"/>
      <label kind="guard" x="400" y="214">x &gt;= GAP</label>
      <label kind="synchronisation" x="400" y="231">temperature!</label>
      <label kind="assignment" x="400" y="248">read(COLDEST, -51)</label>
      <nail x="390" y="216"/>
      <nail x="390" y="264"/>
    </transition>
  </template>
  <system>HighAlarm = Alarm(tooWarm, highRinging, high_alarm);
LowAlarm = Alarm(tooCold, lowRinging, low_alarm);
system Calculation, Band, Compressor, Fan, Defrost, HighAlarm, LowAlarm, Room;</system>
</nta>
