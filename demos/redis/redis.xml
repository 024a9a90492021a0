<?xml version="1.0" encoding="utf-8"?>
<nta>
  <declaration>// What Redis promises about time. One unit is a millisecond. There is no environment, so any
// command may come whenever an automaton takes it, with any value in its variable's range.

// Redis reads its clock in whole milliseconds. EXPIRE's manual says: the error is from 0 to 1 ms.
const int ERROR = 1;

// With no command to wake it, it looks for what is overdue only 10 times a second (`hz 10`).
// It rounds that sleep up to a millisecond, and then reads its clock with the error above.
const int TICK = 100;
const int LAG = TICK + 1 + ERROR;

const int SECOND = 1000;

int[1, 5 * SECOND] ttl = 1;  // Of SET key value PX ttl.
int[1, 3] timeout = 1;       // Of BLPOP jobs timeout, in seconds.
int[0, 2] length, counted;   // Of the list now, and just after the latest RPUSH.
bool listening, purged;

chan subscribe, set, get, push, pop;
broadcast chan subscribed, stored, found, missing, pushed, timed_out;
urgent broadcast chan expired, popped;</declaration>
  <template>
    <name>Key</name>
    <declaration>// A key is never served after its time. It is purged by the next command that names it, or else
// at the next tick.
clock x;  // Since SET.
int life;</declaration>
    <location id="key_absent" x="0" y="0">
      <name x="-68" y="-8">Absent</name>
    </location>
    <location id="key_storing" x="260" y="-200">
      <name x="236" y="-239">Storing</name>
      <urgent/>
    </location>
    <location id="key_live" x="520" y="0">
      <name x="536" y="44">Live</name>
      <label kind="invariant" x="536" y="61">x &lt;= life + LAG</label>
    </location>
    <location id="key_hit" x="800" y="0">
      <name x="826" y="-8">Hit</name>
      <urgent/>
    </location>
    <location id="key_miss" x="260" y="200">
      <name x="246" y="222">Miss</name>
      <urgent/>
    </location>
    <init ref="key_absent"/>
    <transition>
      <source ref="key_absent"/>
      <target ref="key_storing"/>
      <label kind="guard" x="10" y="-170">listening</label>
      <label kind="synchronisation" x="10" y="-153">set?</label>
      <nail x="0" y="-200"/>
    </transition>
    <transition>
      <source ref="key_storing"/>
      <target ref="key_live"/>
      <label kind="synchronisation" x="176" y="-150">stored!</label>
      <label kind="assignment" x="176" y="-133">life = ttl,
x = 0</label>
      <nail x="260" y="-90"/>
    </transition>
    <transition>
      <source ref="key_live"/>
      <target ref="key_storing"/>
      <label kind="guard" x="390" y="-150">x &lt; life + ERROR</label>
      <label kind="synchronisation" x="390" y="-133">set?</label>
    </transition>
    <transition>
      <source ref="key_live"/>
      <target ref="key_storing"/>
      <label kind="guard" x="530" y="-190">x &gt; life</label>
      <label kind="synchronisation" x="530" y="-173">set?</label>
      <label kind="assignment" x="530" y="-156">purged = true</label>
      <nail x="520" y="-200"/>
    </transition>
    <transition>
      <source ref="key_live"/>
      <target ref="key_hit"/>
      <label kind="guard" x="600" y="-110">x &lt; life + ERROR</label>
      <label kind="synchronisation" x="600" y="-93">get?</label>
      <nail x="660" y="-70"/>
    </transition>
    <transition>
      <source ref="key_hit"/>
      <target ref="key_live"/>
      <label kind="synchronisation" x="640" y="6">found!</label>
    </transition>
    <transition>
      <source ref="key_live"/>
      <target ref="key_absent"/>
      <label kind="guard" x="210" y="6">x &gt; life</label>
      <label kind="assignment" x="210" y="23">purged = true</label>
    </transition>
    <transition>
      <source ref="key_live"/>
      <target ref="key_miss"/>
      <label kind="guard" x="530" y="110">x &gt; life</label>
      <label kind="synchronisation" x="530" y="127">get?</label>
      <label kind="assignment" x="530" y="144">purged = true</label>
      <nail x="520" y="200"/>
    </transition>
    <transition>
      <source ref="key_absent"/>
      <target ref="key_miss"/>
      <label kind="synchronisation" x="10" y="150">get?</label>
      <nail x="0" y="200"/>
    </transition>
    <transition>
      <source ref="key_miss"/>
      <target ref="key_absent"/>
      <label kind="synchronisation" x="146" y="86">missing!</label>
    </transition>
  </template>
  <template>
    <name>Notices</name>
    <declaration>// A subscriber hears of each purge at once.</declaration>
    <location id="notices_unheard" x="0" y="0">
      <name x="-24" y="-39">Unheard</name>
    </location>
    <location id="notices_subscribing" x="200" y="0">
      <name x="162" y="-39">Subscribing</name>
      <urgent/>
    </location>
    <location id="notices_heard" x="420" y="0">
      <name x="403" y="-39">Heard</name>
    </location>
    <init ref="notices_unheard"/>
    <transition>
      <source ref="notices_unheard"/>
      <target ref="notices_subscribing"/>
      <label kind="synchronisation" x="64" y="6">subscribe?</label>
    </transition>
    <transition>
      <source ref="notices_subscribing"/>
      <target ref="notices_heard"/>
      <label kind="synchronisation" x="256" y="6">subscribed!</label>
      <label kind="assignment" x="256" y="23">listening = true</label>
    </transition>
    <transition>
      <source ref="notices_heard"/>
      <target ref="notices_heard"/>
      <label kind="guard" x="530" y="-26">purged</label>
      <label kind="synchronisation" x="530" y="-9">expired!</label>
      <label kind="assignment" x="530" y="8">purged = false</label>
      <nail x="520" y="-30"/>
      <nail x="520" y="30"/>
    </transition>
  </template>
  <template>
    <name>List</name>
    <declaration>// RPUSH answers with the length of the list, before any waiting worker is served.</declaration>
    <location id="list_idle" x="0" y="0">
      <name x="-54" y="-8">Idle</name>
    </location>
    <location id="list_pushing" x="300" y="0">
      <name x="326" y="-8">Pushing</name>
      <urgent/>
    </location>
    <init ref="list_idle"/>
    <transition>
      <source ref="list_idle"/>
      <target ref="list_pushing"/>
      <label kind="guard" x="90" y="-98">length &lt; 2</label>
      <label kind="synchronisation" x="90" y="-81">push?</label>
      <label kind="assignment" x="90" y="-64">counted = ++length</label>
      <nail x="150" y="-40"/>
    </transition>
    <transition>
      <source ref="list_pushing"/>
      <target ref="list_idle"/>
      <label kind="synchronisation" x="124" y="46">pushed!</label>
      <nail x="150" y="40"/>
    </transition>
  </template>
  <template>
    <name>Worker</name>
    <declaration>// BLPOP takes an item as soon as there is one, and never gives up before its timeout.
clock x;  // Since BLPOP.</declaration>
    <location id="worker_idle" x="0" y="0">
      <name x="-54" y="-8">Idle</name>
    </location>
    <location id="worker_blocked" x="420" y="0">
      <name x="446" y="-24">Blocked</name>
      <label kind="invariant" x="446" y="-7">x &lt;= LAG +
timeout * SECOND</label>
    </location>
    <init ref="worker_idle"/>
    <transition>
      <source ref="worker_idle"/>
      <target ref="worker_blocked"/>
      <label kind="synchronisation" x="190" y="-40">pop?</label>
      <label kind="assignment" x="190" y="-23">x = 0</label>
    </transition>
    <transition>
      <source ref="worker_blocked"/>
      <target ref="worker_idle"/>
      <label kind="guard" x="170" y="-156">length &gt; 0</label>
      <label kind="synchronisation" x="170" y="-139">popped!</label>
      <label kind="assignment" x="170" y="-122">length--</label>
      <nail x="420" y="-100"/>
      <nail x="0" y="-100"/>
    </transition>
    <transition>
      <source ref="worker_blocked"/>
      <target ref="worker_idle"/>
      <label kind="guard" x="140" y="106">length == 0 &amp;&amp;
x &gt; timeout * SECOND</label>
      <label kind="synchronisation" x="140" y="140">timed_out!</label>
      <nail x="420" y="100"/>
      <nail x="0" y="100"/>
    </transition>
  </template>
  <system>system Key, Notices, List, Worker;</system>
</nta>
