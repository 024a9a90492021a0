<?xml version="1.0" encoding="utf-8"?>
<nta>
  <declaration>// A gMAC network is synchronised if, all through each message, every node that hears it is in the
// sender's slot. One time unit is a tick, 1/32768 s. It fits any topology of up to N nodes.
const int N = 10;
const int FRAME = 1130 * 29;  // With a slot to spare, for drift.

typedef int[0,N - 1] node_t;
typedef int[0,9] slot_t;

chan send;        // Some node begins a message.
chan receive[N];  // A message has reached this node. It carries the sender's `slot`.
chan heard;       // That node says which slots it was in at its start and end: `first`, `last`.
chan collision;   // No edge has it: with a slot for each sender, only lost time can cause one.
slot_t slot;
int[0,1128] first, last;</declaration>
  <template>
    <name>Network</name>
    <declaration>clock x;  // Since the latest message began.</declaration>
    <location id="network-synchronised" x="0" y="0">
      <name x="-125" y="-18">Synchronised</name>
      <label kind="invariant" x="-125" y="-1">x &lt;= FRAME</label>
    </location>
    <location id="network-receiving" x="380" y="0">
      <name x="402" y="-10">Receiving</name>
      <urgent/>
    </location>
    <init ref="network-synchronised"/>
    <transition>
      <source ref="network-synchronised"/>
      <target ref="network-synchronised"/>
      <label kind="synchronisation" x="-20" y="-120">send!</label>
      <label kind="assignment" x="-20" y="-103">x = 0</label>
      <nail x="-40" y="-80"/>
      <nail x="40" y="-80"/>
    </transition>
    <transition>
      <source ref="network-synchronised"/>
      <target ref="network-receiving"/>
      <label kind="select" x="130" y="-56">n : node_t, s : slot_t</label>
      <label kind="synchronisation" x="130" y="-39">receive[n]!</label>
      <label kind="assignment" x="130" y="-22">slot = s</label>
    </transition>
    <transition>
      <source ref="network-receiving"/>
      <target ref="network-synchronised"/>
      <label kind="synchronisation" x="110" y="84">heard!</label>
      <label kind="assignment" x="110" y="101">first = slot, last = slot</label>
      <nail x="310" y="80"/>
      <nail x="70" y="80"/>
    </transition>
  </template>
  <system>system Network;</system>
</nta>
