/source="_Core_ISRBuffer2" target="_Core_ISRBuffer3"/,/<trigger /s/NoRes/NoRse/
/xmi:id="_\(signal\|on\)_Interrupt_NoError_NoRes"/{p;s/NoRes/NoRse/g}
