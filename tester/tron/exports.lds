{ global: tron_*; TKMode; set*Clock; setLogicalClockService; set_main_adapter_*; local: *; };
