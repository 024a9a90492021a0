<?xml version="1.0" encoding="utf-8"?>
<nta>
  <declaration>// One gMAC node under reset-on-message, and its neighbours. One time unit is a tick, 1/32768 s.
const int SLOT = 29;
const int FRAME = 1129 * SLOT;
const int ACTIVE = 10 * SLOT;
const int GUARD = 9;
const int TAIL = 9;
const int AIR = SLOT - GUARD - TAIL;  // A message's length.
const int OWN = 3;                    // The node's slot.
const int START = OWN * SLOT + GUARD;

typedef int[0,9] slot_t;

chan message;  // The input: a neighbour's message has just ended. It carries `theirs`.
chan send;     // The output: the node's own begins. It carries `ours`.
slot_t theirs, ours;</declaration>
  <template>
    <name>Node</name>
    <declaration>clock x;                       // Since the last tick that was counted.
int[0,ACTIVE + SLOT] tick;     // Of the frame.
bool sent;

// The tick after a message's start becomes tick GUARD + 1 of its slot.
void resynchronise() {
  int began = tick - AIR;
  if (began &gt;= 0 &amp;&amp; began &lt; ACTIVE) tick += GUARD + 1 - (began + 1) % SLOT;
}</declaration>
    <location id="node-listening" x="0" y="0">
      <name x="-100" y="-18">Listening</name>
      <label kind="invariant" x="-100" y="-1">x &lt;= 1</label>
    </location>
    <location id="node-counted" x="360" y="0">
      <name x="382" y="-10">Counted</name>
      <committed/>
    </location>
    <location id="node-asleep" x="0" y="260">
      <name x="-150" y="242">Asleep</name>
      <label kind="invariant" x="-150" y="259">x &lt;= FRAME - tick</label>
    </location>
    <init ref="node-listening"/>
    <transition>
      <source ref="node-listening"/>
      <target ref="node-counted"/>
      <label kind="guard" x="140" y="-96">x &gt;= 1</label>
      <label kind="assignment" x="140" y="-79">x = 0, tick++</label>
      <nail x="70" y="-60"/>
      <nail x="290" y="-60"/>
    </transition>
    <transition>
      <source ref="node-listening"/>
      <target ref="node-counted"/>
      <label kind="synchronisation" x="130" y="-176">message?</label>
      <label kind="assignment" x="130" y="-159">resynchronise()</label>
      <nail x="0" y="-140"/>
      <nail x="360" y="-140"/>
    </transition>
    <transition>
      <source ref="node-counted"/>
      <target ref="node-listening"/>
      <label kind="guard" x="70" y="-20">sent ? tick &lt; ACTIVE + AIR : tick &lt; START</label>
    </transition>
    <transition>
      <source ref="node-counted"/>
      <target ref="node-listening"/>
      <label kind="guard" x="95" y="74">!sent &amp;&amp; tick &gt;= START</label>
      <label kind="synchronisation" x="95" y="91">send!</label>
      <label kind="assignment" x="95" y="108">sent = true, ours = OWN</label>
      <nail x="290" y="70"/>
      <nail x="70" y="70"/>
    </transition>
    <transition>
      <source ref="node-counted"/>
      <target ref="node-asleep"/>
      <label kind="guard" x="100" y="240">sent &amp;&amp; tick &gt;= ACTIVE + AIR</label>
      <nail x="360" y="260"/>
    </transition>
    <transition>
      <source ref="node-asleep"/>
      <target ref="node-listening"/>
      <label kind="guard" x="-215" y="110">x &gt;= FRAME - tick</label>
      <label kind="assignment" x="-215" y="127">x = 0, tick = 0, sent = false</label>
    </transition>
    <transition>
      <source ref="node-asleep"/>
      <target ref="node-asleep"/>
      <label kind="synchronisation" x="-30" y="334">message?</label>
      <nail x="40" y="330"/>
      <nail x="-40" y="330"/>
    </transition>
  </template>
  <template>
    <name>Neighbours</name>
    <declaration>// In each slot but the node's, one may send. It is up to OFF ticks early or late, measured from the
// message before.
const int OFF = 4;
clock y;
int[-FRAME,ACTIVE] base;  // The tick of the frame at which y was 0.

// In every other frame nobody sends before the node. Otherwise a fresh reset would always hide what
// it made of the later messages in the frame before.
bool quiet;

int end(slot_t s) { return (s + 1) * SLOT - TAIL; }</declaration>
    <location id="neighbours-earlier" x="0" y="0">
      <name x="-75" y="-10">Earlier</name>
    </location>
    <location id="neighbours-later" x="520" y="0">
      <name x="544" y="-18">Later</name>
      <label kind="invariant" x="544" y="-1">y &lt;= ACTIVE + SLOT - base</label>
    </location>
    <init ref="neighbours-earlier"/>
    <transition>
      <source ref="neighbours-earlier"/>
      <target ref="neighbours-earlier"/>
      <label kind="select" x="-200" y="-165">s : slot_t</label>
      <label kind="guard" x="-200" y="-148">!quiet &amp;&amp; s &lt; OWN &amp;&amp; end(s) &gt; base &amp;&amp;
y &gt;= end(s) - base - OFF &amp;&amp; y &lt;= end(s) - base + OFF</label>
      <label kind="synchronisation" x="-200" y="-114">message!</label>
      <label kind="assignment" x="-200" y="-97">theirs = s, base = end(s), y = 0</label>
      <nail x="-50" y="-70"/>
      <nail x="50" y="-70"/>
    </transition>
    <transition>
      <source ref="neighbours-earlier"/>
      <target ref="neighbours-later"/>
      <label kind="synchronisation" x="190" y="-38">send?</label>
      <label kind="assignment" x="190" y="-21">base = START, y = 0</label>
    </transition>
    <transition>
      <source ref="neighbours-later"/>
      <target ref="neighbours-later"/>
      <label kind="select" x="320" y="-165">s : slot_t</label>
      <label kind="guard" x="320" y="-148">s &gt; OWN &amp;&amp; end(s) &gt; base &amp;&amp;
y &gt;= end(s) - base - OFF &amp;&amp; y &lt;= end(s) - base + OFF</label>
      <label kind="synchronisation" x="320" y="-114">message!</label>
      <label kind="assignment" x="320" y="-97">theirs = s, base = end(s), y = 0</label>
      <nail x="470" y="-70"/>
      <nail x="570" y="-70"/>
    </transition>
    <transition>
      <source ref="neighbours-later"/>
      <target ref="neighbours-earlier"/>
      <label kind="guard" x="170" y="84">y &gt;= ACTIVE + SLOT - base</label>
      <label kind="assignment" x="170" y="101">base -= FRAME, quiet = !quiet</label>
      <nail x="440" y="80"/>
      <nail x="80" y="80"/>
    </transition>
  </template>
  <system>system Node, Neighbours;</system>
</nta>
