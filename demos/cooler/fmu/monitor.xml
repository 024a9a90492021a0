<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="3.0" modelName="monitor" instantiationToken="lockstep-cooler-monitor">
  <CoSimulation modelIdentifier="monitor" canHandleVariableCommunicationStepSize="true"
                hasEventMode="true" mightReturnEarlyFromDoStep="true"/>
  <DefaultExperiment stepSize="1"/>
  <ModelVariables>
    <Float64 name="time" valueReference="31" causality="independent"/>
    <Float64 name="air" valueReference="0" causality="input" start="3"/>
    <Float64 name="lag" valueReference="1" causality="parameter" variability="fixed" start="10"/>
    <Float64 name="limit" valueReference="2" causality="parameter" variability="fixed" start="8.05"/>
    <Float64 name="delay" valueReference="3" causality="parameter" variability="fixed" start="600"/>
    <Float64 name="probe" valueReference="4" causality="output" initial="exact" start="3"/>
    <Boolean name="alarm" valueReference="5" causality="output" initial="exact" start="false"/>
  </ModelVariables>
  <ModelStructure>
    <Output valueReference="4" dependencies=""/>
    <Output valueReference="5" dependencies=""/>
  </ModelStructure>
</fmiModelDescription>
