<?xml version="1.0" encoding="UTF-8"?>
<sspaceex xmlns="http://www-verimag.imag.fr/xml-namespaces/sspaceex" version="0.2" math="SpaceEx">
  <component id="two_tanks">
    <note>Both tanks drain all the time, and a valve leads the pump's water to one of them.
      Volumes are in litres, and time is in seconds.</note>
    <param name="left" type="real" local="false" d1="1" d2="1" dynamics="any"/>
    <param name="right" type="real" local="false" d1="1" d2="1" dynamics="any"/>
    <param name="in_min" type="real" local="false" d1="1" d2="1" dynamics="const"/>
    <param name="in_max" type="real" local="false" d1="1" d2="1" dynamics="const"/>
    <param name="out_min" type="real" local="false" d1="1" d2="1" dynamics="const"/>
    <param name="out_max" type="real" local="false" d1="1" d2="1" dynamics="const"/>
    <param name="fill_left" type="label" local="false"/>
    <param name="fill_right" type="label" local="false"/>
    <param name="stop" type="label" local="false"/>
    <location id="1" name="draining" x="300" y="60">
      <flow>out_min &lt;= -left' &lt;= out_max &amp; out_min &lt;= -right' &lt;= out_max</flow>
    </location>
    <location id="2" name="filling_left" x="120" y="300">
      <flow>in_min - out_max &lt;= left' &lt;= in_max - out_min &amp;
            out_min &lt;= -right' &lt;= out_max</flow>
    </location>
    <location id="3" name="filling_right" x="480" y="300">
      <flow>in_min - out_max &lt;= right' &lt;= in_max - out_min &amp;
            out_min &lt;= -left' &lt;= out_max</flow>
    </location>
    <transition source="1" target="2"><label>fill_left</label></transition>
    <transition source="1" target="3"><label>fill_right</label></transition>
    <transition source="2" target="3"><label>fill_right</label></transition>
    <transition source="3" target="2"><label>fill_left</label></transition>
    <transition source="2" target="1"><label>stop</label></transition>
    <transition source="3" target="1"><label>stop</label></transition>
  </component>

  <component id="sensor">
    <note>Reads both levels once a second.</note>
    <param name="age" type="real" local="true" d1="1" d2="1" dynamics="any"/>
    <param name="levels" type="label" local="false"/>
    <location id="1" name="waiting" x="100" y="100">
      <invariant>age &lt;= 1</invariant>
      <flow>age' == 1</flow>
    </location>
    <transition source="1" target="1">
      <label>levels</label>
      <guard>age &gt;= 1</guard>
      <assignment>age := 0</assignment>
    </transition>
  </component>

  <component id="pump">
    <note>The program's side. While it runs it delivers what the tanks count on, and every ten
      seconds it tells how much that was.</note>
    <param name="pumped" type="real" local="false" d1="1" d2="1" dynamics="any"/>
    <param name="age" type="real" local="true" d1="1" d2="1" dynamics="any"/>
    <param name="in_min" type="real" local="false" d1="1" d2="1" dynamics="const"/>
    <param name="in_max" type="real" local="false" d1="1" d2="1" dynamics="const"/>
    <param name="fill_left" type="label" local="false"/>
    <param name="fill_right" type="label" local="false"/>
    <param name="stop" type="label" local="false"/>
    <param name="meter" type="label" local="false"/>
    <location id="1" name="resting" x="100" y="160">
      <invariant>age &lt;= 10.1</invariant>
      <flow>pumped' == 0 &amp; age' == 1</flow>
    </location>
    <location id="2" name="running" x="440" y="160">
      <invariant>age &lt;= 10.1</invariant>
      <flow>in_min &lt;= pumped' &lt;= in_max &amp; age' == 1</flow>
    </location>
    <transition source="1" target="2"><label>fill_left</label></transition>
    <transition source="1" target="2"><label>fill_right</label></transition>
    <transition source="2" target="2"><label>fill_left</label></transition>
    <transition source="2" target="2"><label>fill_right</label></transition>
    <transition source="2" target="1"><label>stop</label></transition>
    <transition source="1" target="1">
      <label>meter</label>
      <guard>age &gt;= 9.9</guard>
      <assignment>pumped := 0 &amp; age := 0</assignment>
    </transition>
    <transition source="2" target="2">
      <label>meter</label>
      <guard>age &gt;= 9.9</guard>
      <assignment>pumped := 0 &amp; age := 0</assignment>
    </transition>
  </component>

  <component id="system">
    <param name="left" type="real" local="false" d1="1" d2="1" dynamics="any"/>
    <param name="right" type="real" local="false" d1="1" d2="1" dynamics="any"/>
    <param name="pumped" type="real" local="false" d1="1" d2="1" dynamics="any"/>
    <param name="in_min" type="real" local="false" d1="1" d2="1" dynamics="const"/>
    <param name="in_max" type="real" local="false" d1="1" d2="1" dynamics="const"/>
    <param name="levels" type="label" local="false"/>
    <param name="fill_left" type="label" local="false"/>
    <param name="fill_right" type="label" local="false"/>
    <param name="stop" type="label" local="false"/>
    <param name="meter" type="label" local="false"/>
    <bind component="two_tanks" as="tanks">
      <map key="left">left</map>
      <map key="right">right</map>
      <map key="in_min">in_min</map>
      <map key="in_max">in_max</map>
      <map key="out_min">1.2</map>
      <map key="out_max">2.2</map>
      <map key="fill_left">fill_left</map>
      <map key="fill_right">fill_right</map>
      <map key="stop">stop</map>
    </bind>
    <bind component="sensor" as="sensor">
      <map key="levels">levels</map>
    </bind>
    <bind component="pump" as="pump">
      <map key="pumped">pumped</map>
      <map key="in_min">in_min</map>
      <map key="in_max">in_max</map>
      <map key="fill_left">fill_left</map>
      <map key="fill_right">fill_right</map>
      <map key="stop">stop</map>
      <map key="meter">meter</map>
    </bind>
  </component>
</sspaceex>
