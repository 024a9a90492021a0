<?xml version="1.0" encoding="UTF-8"?>
<fmiModelDescription fmiVersion="2.0" modelName="room" guid="lockstep-cooler-room">
  <CoSimulation modelIdentifier="room" canHandleVariableCommunicationStepSize="true"
                canGetAndSetFMUstate="true"/>
  <DefaultExperiment stepSize="5"/>
  <ModelVariables>
    <ScalarVariable name="air" valueReference="0" causality="output" initial="exact"
                    description="Degrees Celsius">
      <Real start="3"/>
    </ScalarVariable>
    <ScalarVariable name="goods" valueReference="1" causality="output" initial="exact"
                    description="Degrees Celsius">
      <Real start="3"/>
    </ScalarVariable>
    <ScalarVariable name="ice" valueReference="2" causality="output" initial="exact"
                    description="Kilograms on the coil">
      <Real start="0"/>
    </ScalarVariable>
    <ScalarVariable name="compressor" valueReference="3" causality="input" variability="discrete">
      <Boolean start="false"/>
    </ScalarVariable>
    <ScalarVariable name="fan" valueReference="4" causality="input" variability="discrete">
      <Boolean start="false"/>
    </ScalarVariable>
    <ScalarVariable name="heater" valueReference="5" causality="input" variability="discrete">
      <Boolean start="false"/>
    </ScalarVariable>
    <ScalarVariable name="door" valueReference="6" causality="input" variability="discrete"
                    description="Whether it is open">
      <Boolean start="false"/>
    </ScalarVariable>
    <ScalarVariable name="outside" valueReference="7" causality="parameter" variability="fixed"
                    description="Degrees Celsius">
      <Real start="20"/>
    </ScalarVariable>
    <ScalarVariable name="power" valueReference="8" causality="parameter" variability="fixed"
                    description="Watts of cooling at 3 degrees, with no ice">
      <Real start="2400"/>
    </ScalarVariable>
  </ModelVariables>
  <ModelStructure>
    <Outputs>
      <Unknown index="1" dependencies=""/>
      <Unknown index="2" dependencies=""/>
      <Unknown index="3" dependencies=""/>
    </Outputs>
  </ModelStructure>
</fmiModelDescription>
