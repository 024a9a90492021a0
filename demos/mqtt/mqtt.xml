<?xml version="1.0" encoding="utf-8"?>
<nta>
  <declaration>// The keep-alive rule of MQTT 3.1.1, section 3.1.2.10: a broker closes the connection of a client
// from which no packet has come for one and a half keep-alive periods. One unit is 100 ms.
const int SECOND = 10;
const int GRACE = 15;  // For each second of the keep-alive period.

// Mosquitto 2.0.11 is never early, but it counts in whole seconds, looks for silent clients only
// in every sixth of them, and notices a new second up to 100 ms late.
const int LAG = 6 * SECOND + 1;

// In seconds. The client asks only for even periods: Mosquitto rounds one and a half odd ones
// down, and can then close up to half a second early.
int[2, 20] keep_alive = 2;

chan open, connect, ping, publish;
chan accepted, pong, closed;</declaration>
  <template>
    <name>Broker</name>
    <declaration>clock x;  // Since the client's latest packet.</declaration>
    <location id="broker_closed" x="0" y="0">
      <name x="-68" y="-8">Closed</name>
    </location>
    <location id="broker_open" x="0" y="-200">
      <name x="-14" y="-239">Open</name>
    </location>
    <location id="broker_accepting" x="420" y="-200">
      <name x="389" y="-239">Accepting</name>
      <urgent/>
    </location>
    <location id="broker_connected" x="420" y="0">
      <name x="280" y="16">Connected</name>
      <label kind="invariant" x="280" y="33">x &lt;= LAG +
GRACE * keep_alive</label>
    </location>
    <location id="broker_pinged" x="720" y="0">
      <name x="746" y="-8">Pinged</name>
      <urgent/>
    </location>
    <init ref="broker_closed"/>
    <transition>
      <source ref="broker_closed"/>
      <target ref="broker_open"/>
      <label kind="synchronisation" x="10" y="-110">open?</label>
    </transition>
    <transition>
      <source ref="broker_open"/>
      <target ref="broker_accepting"/>
      <label kind="synchronisation" x="180" y="-194">connect?</label>
      <label kind="assignment" x="180" y="-177">x = 0</label>
    </transition>
    <transition>
      <source ref="broker_accepting"/>
      <target ref="broker_connected"/>
      <label kind="synchronisation" x="346" y="-110">accepted!</label>
    </transition>
    <transition>
      <source ref="broker_connected"/>
      <target ref="broker_pinged"/>
      <label kind="synchronisation" x="650" y="-62">ping?</label>
      <label kind="assignment" x="650" y="-45">x = 0</label>
      <nail x="570" y="-24"/>
    </transition>
    <transition>
      <source ref="broker_pinged"/>
      <target ref="broker_connected"/>
      <label kind="synchronisation" x="554" y="30">pong!</label>
      <nail x="570" y="24"/>
    </transition>
    <transition>
      <source ref="broker_connected"/>
      <target ref="broker_connected"/>
      <label kind="synchronisation" x="470" y="126">publish?</label>
      <label kind="assignment" x="470" y="143">x = 0</label>
      <nail x="460" y="120"/>
      <nail x="530" y="90"/>
    </transition>
    <transition>
      <source ref="broker_connected"/>
      <target ref="broker_closed"/>
      <label kind="guard" x="120" y="-40">x &gt;= GRACE * keep_alive</label>
      <label kind="synchronisation" x="120" y="-23">closed!</label>
    </transition>
  </template>
  <template>
    <name>Client</name>
    <declaration>// The environment. It talks for half a minute at most, and then waits to be closed.
const int TALK = 30 * SECOND;
clock x;     // Since its latest packet.
clock stay;  // Since it connected.</declaration>
    <location id="client_away" x="0" y="0">
      <name x="-138" y="-16">Away</name>
      <label kind="invariant" x="-138" y="1">x &lt;= 10 * SECOND</label>
    </location>
    <location id="client_opened" x="0" y="-200">
      <name x="-21" y="-239">Opened</name>
      <urgent/>
    </location>
    <location id="client_asking" x="420" y="-200">
      <name x="399" y="-239">Asking</name>
    </location>
    <location id="client_online" x="420" y="0">
      <name x="440" y="-56">Online</name>
    </location>
    <location id="client_pinging" x="720" y="0">
      <name x="746" y="-8">Pinging</name>
    </location>
    <init ref="client_away"/>
    <transition>
      <source ref="client_away"/>
      <target ref="client_opened"/>
      <label kind="synchronisation" x="10" y="-110">open!</label>
    </transition>
    <transition>
      <source ref="client_opened"/>
      <target ref="client_asking"/>
      <label kind="select" x="110" y="-194">half : int[1, 10]</label>
      <label kind="synchronisation" x="110" y="-177">connect!</label>
      <label kind="assignment" x="110" y="-160">keep_alive = 2 * half,
x = 0, stay = 0</label>
    </transition>
    <transition>
      <source ref="client_asking"/>
      <target ref="client_online"/>
      <label kind="synchronisation" x="346" y="-110">accepted?</label>
    </transition>
    <transition>
      <source ref="client_online"/>
      <target ref="client_pinging"/>
      <label kind="guard" x="600" y="-98">x &gt;= SECOND &amp;&amp;
stay &lt;= TALK</label>
      <label kind="synchronisation" x="600" y="-64">ping!</label>
      <label kind="assignment" x="600" y="-47">x = 0</label>
      <nail x="570" y="-24"/>
    </transition>
    <transition>
      <source ref="client_pinging"/>
      <target ref="client_online"/>
      <label kind="synchronisation" x="554" y="30">pong?</label>
      <nail x="570" y="24"/>
    </transition>
    <transition>
      <source ref="client_online"/>
      <target ref="client_online"/>
      <label kind="guard" x="470" y="126">x &gt;= SECOND &amp;&amp;
stay &lt;= TALK</label>
      <label kind="synchronisation" x="470" y="160">publish!</label>
      <label kind="assignment" x="470" y="177">x = 0</label>
      <nail x="460" y="120"/>
      <nail x="530" y="90"/>
    </transition>
    <transition>
      <source ref="client_online"/>
      <target ref="client_away"/>
      <label kind="synchronisation" x="180" y="-40">closed?</label>
      <label kind="assignment" x="180" y="-23">x = 0</label>
    </transition>
  </template>
  <system>system Broker, Client;</system>
</nta>
