<?xml version="1.0" encoding="utf-8"?>
<nta>
  <declaration>// Four tracks share a bridge. One unit is a second.
const int TRACKS = 4;
typedef int[0, TRACKS - 1] track_t;
chan appr[TRACKS], leave[TRACKS], stop[TRACKS], go[TRACKS];</declaration>
  <template>
    <name>Gate</name>
    <declaration>// The train at the front has the bridge.
track_t queue[TRACKS];
int[0, TRACKS] length;

void push(track_t t) { queue[length++] = t; }

void pop() {
  for (i : track_t) queue[i] = i + 1 &lt; length ? queue[i + 1] : 0;
  length--;
}</declaration>
    <location id="free" x="0" y="0">
      <name x="-20" y="-38">Free</name>
    </location>
    <location id="claimed" x="340" y="0">
      <name x="364" y="-8">Claimed</name>
    </location>
    <location id="stopping" x="340" y="-220">
      <name x="310" y="-258">Stopping</name>
      <urgent/>
    </location>
    <location id="releasing" x="340" y="220">
      <name x="308" y="240">Releasing</name>
      <urgent/>
    </location>
    <init ref="free"/>
    <transition>
      <source ref="free"/>
      <target ref="claimed"/>
      <label kind="select" x="110" y="-96">t : track_t</label>
      <label kind="synchronisation" x="110" y="-79">appr[t]?</label>
      <label kind="assignment" x="110" y="-62">push(t)</label>
      <nail x="170" y="-40"/>
    </transition>
    <transition>
      <source ref="claimed"/>
      <target ref="free"/>
      <label kind="guard" x="100" y="44">length == 1</label>
      <label kind="synchronisation" x="100" y="61">leave[queue[0]]?</label>
      <label kind="assignment" x="100" y="78">pop()</label>
      <nail x="170" y="40"/>
    </transition>
    <transition>
      <source ref="claimed"/>
      <target ref="stopping"/>
      <label kind="select" x="210" y="-170">t : track_t</label>
      <label kind="synchronisation" x="210" y="-153">appr[t]?</label>
      <label kind="assignment" x="210" y="-136">push(t)</label>
      <nail x="300" y="-110"/>
    </transition>
    <transition>
      <source ref="stopping"/>
      <target ref="claimed"/>
      <label kind="synchronisation" x="390" y="-120">stop[queue[length - 1]]!</label>
      <nail x="380" y="-110"/>
    </transition>
    <transition>
      <source ref="claimed"/>
      <target ref="releasing"/>
      <label kind="guard" x="170" y="120">length &gt; 1</label>
      <label kind="synchronisation" x="170" y="137">leave[queue[0]]?</label>
      <label kind="assignment" x="170" y="154">pop()</label>
      <nail x="300" y="110"/>
    </transition>
    <transition>
      <source ref="releasing"/>
      <target ref="claimed"/>
      <label kind="synchronisation" x="390" y="102">go[queue[0]]!</label>
      <nail x="380" y="110"/>
    </transition>
  </template>
  <template>
    <name>Train</name>
    <parameter>const track_t track</parameter>
    <declaration>clock x;</declaration>
    <location id="away" x="0" y="0">
      <name x="-20" y="-38">Away</name>
    </location>
    <location id="near" x="0" y="180">
      <name x="-70" y="170">Near</name>
      <label kind="invariant" x="-70" y="196">x &lt;= 20</label>
    </location>
    <location id="crossing" x="320" y="0">
      <name x="340" y="-38">Crossing</name>
      <label kind="invariant" x="340" y="16">x &lt;= 5</label>
    </location>
    <location id="halted" x="160" y="320">
      <name x="140" y="340">Halted</name>
    </location>
    <location id="starting" x="320" y="180">
      <name x="342" y="170">Starting</name>
      <label kind="invariant" x="342" y="196">x &lt;= 15</label>
    </location>
    <init ref="away"/>
    <transition>
      <source ref="away"/>
      <target ref="near"/>
      <label kind="synchronisation" x="-90" y="70">appr[track]!</label>
      <label kind="assignment" x="-90" y="87">x = 0</label>
    </transition>
    <transition>
      <source ref="near"/>
      <target ref="crossing"/>
      <label kind="guard" x="160" y="96">x &gt;= 10</label>
      <label kind="assignment" x="160" y="113">x = 0</label>
    </transition>
    <transition>
      <source ref="near"/>
      <target ref="halted"/>
      <label kind="guard" x="-10" y="250">x &lt;= 10</label>
      <label kind="synchronisation" x="-10" y="267">stop[track]?</label>
    </transition>
    <transition>
      <source ref="halted"/>
      <target ref="starting"/>
      <label kind="synchronisation" x="250" y="250">go[track]?</label>
      <label kind="assignment" x="250" y="267">x = 0</label>
    </transition>
    <transition>
      <source ref="starting"/>
      <target ref="crossing"/>
      <label kind="guard" x="330" y="76">x &gt;= 7</label>
      <label kind="assignment" x="330" y="93">x = 0</label>
    </transition>
    <transition>
      <source ref="crossing"/>
      <target ref="away"/>
      <label kind="guard" x="120" y="-42">x &gt;= 3</label>
      <label kind="synchronisation" x="120" y="-25">leave[track]!</label>
    </transition>
  </template>
  <system>system Gate, Train;</system>
  <queries>
    <query>
      <formula>A[] forall (i : track_t) forall (j : track_t) Train(i).Crossing &amp;&amp; Train(j).Crossing imply i == j</formula>
      <comment>At most one train is on the bridge.</comment>
    </query>
    <query>
      <formula>A[] not deadlock</formula>
    </query>
  </queries>
</nta>
