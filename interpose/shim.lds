{ global: __asan_default_options; local: *; };
