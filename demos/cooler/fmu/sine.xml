<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="3.0" modelName="sine" instantiationToken="lockstep-cooler-sine">
  <CoSimulation modelIdentifier="sine" canHandleVariableCommunicationStepSize="true"
                canGetAndSetFMUState="true"/>
  <DefaultExperiment stepSize="1"/>
  <ModelVariables>
    <Float64 name="time" valueReference="31" causality="independent"/>
    <Float64 name="low" valueReference="0" causality="input" start="0"/>
    <Float64 name="high" valueReference="1" causality="input" start="6"/>
    <Float64 name="period" valueReference="2" causality="parameter" variability="fixed" start="2400"/>
    <Float64 name="gain" valueReference="3" causality="parameter" variability="fixed" start="1"/>
    <Float64 name="value" valueReference="4" causality="output"/>
  </ModelVariables>
  <ModelStructure>
    <Output valueReference="4"/>
    <InitialUnknown valueReference="4"/>
  </ModelStructure>
</fmiModelDescription>
