<?xml version="1.0" encoding="utf-8"?>
<nta>
  <declaration>// How a CoAP client retransmits, by RFC 7252, sections 4.2 and 4.8. One unit is a millisecond.
const int SECOND = 1000;

// The first timeout is random, from ACK_TIMEOUT to 1.5 times that. Each next one is doubled.
const int ACK_TIMEOUT = 2 * SECOND;
const int MAX_RETRANSMIT = 4;
const int BACK_OFF = 2;

// libcoap reads its clock in whole milliseconds.
const int ERROR = 1;

// `coap-client -G 20` makes 20 requests, with a pause of a second after each answer. Part of the
// wait for the answer counts towards that pause, so it may be any shorter.
const int REQUESTS = 20, PAUSE = 1000;

int[0, REQUESTS] token;  // The client numbers its requests from 1.

chan answer, acknowledge, late_answer;
chan request;
broadcast chan print, exit;</declaration>
  <template>
    <name>Client</name>
    <declaration>// The tester follows all 1,001 first timeouts, until a retransmission shows which one was drawn.
clock x;
int[0, 100 * SECOND] timeout;
int[0, MAX_RETRANSMIT] repeats;</declaration>
    <location id="client_ready" x="0" y="0">
      <name x="-17" y="-39">Ready</name>
      <urgent/>
    </location>
    <location id="client_waiting" x="420" y="0">
      <name x="244" y="14">Waiting</name>
      <label kind="invariant" x="244" y="31">x &lt;= timeout + ERROR</label>
    </location>
    <location id="client_patient" x="700" y="240">
      <name x="726" y="232">Patient</name>
    </location>
    <location id="client_answered" x="420" y="240">
      <name x="392" y="262">Answered</name>
      <urgent/>
    </location>
    <location id="client_pausing" x="0" y="240">
      <name x="-63" y="262">Pausing</name>
      <label kind="invariant" x="-63" y="279">x &lt;= PAUSE + ERROR</label>
    </location>
    <location id="client_failed" x="800" y="0">
      <name x="826" y="-8">Failed</name>
    </location>
    <init ref="client_ready"/>
    <transition>
      <source ref="client_ready"/>
      <target ref="client_waiting"/>
      <label kind="select" x="40" y="-76">t : int[ACK_TIMEOUT, ACK_TIMEOUT * 3 / 2]</label>
      <label kind="synchronisation" x="40" y="-59">request!</label>
      <label kind="assignment" x="40" y="-42">token++, timeout = t,
repeats = 0, x = 0</label>
    </transition>
    <transition>
      <source ref="client_waiting"/>
      <target ref="client_waiting"/>
      <label kind="guard" x="340" y="-226">x &gt;= timeout - ERROR &amp;&amp;
repeats &lt; MAX_RETRANSMIT</label>
      <label kind="synchronisation" x="340" y="-192">request!</label>
      <label kind="assignment" x="340" y="-175">timeout *= BACK_OFF,
repeats++, x = 0</label>
      <nail x="380" y="-130"/>
      <nail x="460" y="-130"/>
    </transition>
    <transition>
      <source ref="client_waiting"/>
      <target ref="client_failed"/>
      <label kind="guard" x="520" y="-58">x &gt;= timeout - ERROR &amp;&amp;
repeats == MAX_RETRANSMIT</label>
      <label kind="synchronisation" x="520" y="-24">exit!</label>
    </transition>
    <transition>
      <source ref="client_waiting"/>
      <target ref="client_answered"/>
      <label kind="synchronisation" x="356" y="120">answer?</label>
      <label kind="assignment" x="356" y="137">timeout = 0</label>
    </transition>
    <transition>
      <source ref="client_waiting"/>
      <target ref="client_patient"/>
      <label kind="synchronisation" x="580" y="90">acknowledge?</label>
      <label kind="assignment" x="580" y="107">timeout = 0</label>
    </transition>
    <transition>
      <source ref="client_patient"/>
      <target ref="client_answered"/>
      <label kind="synchronisation" x="516" y="246">late_answer?</label>
    </transition>
    <transition>
      <source ref="client_answered"/>
      <target ref="client_pausing"/>
      <label kind="synchronisation" x="190" y="246">print!</label>
      <label kind="assignment" x="190" y="263">x = 0</label>
    </transition>
    <transition>
      <source ref="client_pausing"/>
      <target ref="client_ready"/>
    </transition>
  </template>
  <template>
    <name>Server</name>
    <declaration>// The environment. It answers after any number of copies, with the acknowledgement or after it,
// but lets the last request go unanswered. No client may give up within a minute.
const int PATIENCE = 60 * SECOND;
clock x;  // Since the first copy.
int[0, REQUESTS] heard;</declaration>
    <location id="server_idle" x="0" y="0">
      <name x="-54" y="-8">Idle</name>
    </location>
    <location id="server_heard" x="200" y="0">
      <name x="190" y="-40">Heard</name>
      <committed/>
    </location>
    <location id="server_asked" x="480" y="0">
      <name x="504" y="-60">Asked</name>
      <label kind="invariant" x="504" y="-43">x &lt;= PATIENCE</label>
    </location>
    <location id="server_working" x="480" y="180">
      <name x="506" y="164">Working</name>
      <label kind="invariant" x="506" y="181">x &lt;= PATIENCE</label>
    </location>
    <location id="server_deaf" x="200" y="-160">
      <name x="146" y="-168">Deaf</name>
    </location>
    <init ref="server_idle"/>
    <transition>
      <source ref="server_idle"/>
      <target ref="server_heard"/>
      <label kind="synchronisation" x="70" y="-40">request?</label>
      <label kind="assignment" x="70" y="-23">x = 0, heard = token</label>
    </transition>
    <transition>
      <source ref="server_heard"/>
      <target ref="server_asked"/>
      <label kind="guard" x="280" y="-22">heard &lt; REQUESTS</label>
    </transition>
    <transition>
      <source ref="server_heard"/>
      <target ref="server_deaf"/>
      <label kind="guard" x="210" y="-100">heard == REQUESTS</label>
    </transition>
    <transition>
      <source ref="server_deaf"/>
      <target ref="server_deaf"/>
      <label kind="synchronisation" x="310" y="-170">request?</label>
      <nail x="300" y="-190"/>
      <nail x="300" y="-130"/>
    </transition>
    <transition>
      <source ref="server_asked"/>
      <target ref="server_asked"/>
      <label kind="synchronisation" x="600" y="4">request?</label>
      <nail x="590" y="-14"/>
      <nail x="590" y="40"/>
    </transition>
    <transition>
      <source ref="server_asked"/>
      <target ref="server_idle"/>
      <label kind="synchronisation" x="216" y="86">answer!</label>
      <nail x="400" y="80"/>
      <nail x="80" y="80"/>
    </transition>
    <transition>
      <source ref="server_asked"/>
      <target ref="server_working"/>
      <label kind="synchronisation" x="490" y="90">acknowledge!</label>
    </transition>
    <transition>
      <source ref="server_working"/>
      <target ref="server_idle"/>
      <label kind="synchronisation" x="200" y="186">late_answer!</label>
      <nail x="0" y="180"/>
    </transition>
  </template>
  <system>system Client, Server;</system>
</nta>
