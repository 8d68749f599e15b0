# For `promtool test rules`: of a healthy JVM and a sick one, each alert must name only the second.
rule_files: [../packaging/prometheus/alerts.yml]
tests:
  - interval: 1m
    input_series:
      - {series: 'jvmlag_pause_in_progress_seconds{name="healthy"}', values: 0x20}
      - {series: 'jvmlag_pause_in_progress_seconds{name="sick"}', values: 0+60x20}
    promql_expr_test:
      - expr: count by (alertname, name) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{alertname="JvmFrozen",name="sick"}', value: 1}]
  - interval: 1m
    input_series:
      - {series: 'jvmlag_gc_stopped_seconds_total{name="healthy"}', values: 0+3x20}
      - {series: 'jvmlag_gc_stopped_seconds_total{name="sick"}', values: 0+20x20}
    promql_expr_test:
      - expr: count by (alertname, name) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{alertname="JvmGcOverhead",name="sick"}', value: 1}]
  - interval: 1m
    input_series:
      - {series: 'jvmlag_longest_pause_seconds{name="healthy"}', values: 0.01x20}
      - {series: 'jvmlag_longest_pause_seconds{name="sick"}', values: 0.5x20}
    promql_expr_test:
      - expr: count by (alertname, name) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{alertname="JvmLongPauses",name="sick"}', value: 1}]
  - interval: 1m
    input_series:
      - {series: 'jvmlag_longest_time_to_stop_seconds{name="healthy"}', values: 0.001x20}
      - {series: 'jvmlag_longest_time_to_stop_seconds{name="sick"}', values: 0.3x20}
    promql_expr_test:
      - expr: count by (alertname, name) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{alertname="JvmSlowToStop",name="sick"}', value: 1}]
  - interval: 1m
    input_series:
      - {series: 'jvmlag_stopped_seconds_total{name="healthy"}', values: 0+3x20}
      - {series: 'jvmlag_stopped_seconds_total{name="sick"}', values: 0+6x20}
      - {series: 'jvmlag_gc_stopped_seconds_total{name="healthy"}', values: 0+3x20}
      - {series: 'jvmlag_gc_stopped_seconds_total{name="sick"}', values: 0+3x20}
    promql_expr_test:
      - expr: count by (alertname, name) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{alertname="JvmNonGcPauses",name="sick"}', value: 1}]
  - interval: 1m
    input_series:
      - {series: 'jvmlag_stalls_total{name="healthy"}', values: 7x20}
      - {series: 'jvmlag_stalls_total{name="sick"}', values: 0+1x20}
      - {series: 'jvmlag_longest_stall_seconds{name="sick"}', values: 0.2x20}
    promql_expr_test:
      - expr: count by (alertname, name) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{alertname="JvmAllocationStalls",name="sick"}', value: 1}]
  - interval: 1m
    input_series:
      - {series: 'jvmlag_code_cache_times_full{name="healthy"}', values: 0x20}
      - {series: 'jvmlag_code_cache_times_full{name="sick"}', values: 1x20}
    promql_expr_test:
      - expr: count by (alertname, name) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{alertname="JvmCodeCacheFull",name="sick"}', value: 1}]
  - interval: 1m
    input_series:
      - {series: 'jvmlag_deopts_total{name="healthy"}', values: 0+60x20}
      - {series: 'jvmlag_deopts_total{name="sick"}', values: 0+60000x20}
    promql_expr_test:
      - expr: count by (alertname, name) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{alertname="JvmDeoptStorm",name="sick"}', value: 1}]
  - interval: 1m
    input_series:
      - {series: 'jvmlag_jit_longest_wait_seconds{name="healthy"}', values: 0.1x20}
      - {series: 'jvmlag_jit_longest_wait_seconds{name="sick"}', values: 5x20}
    promql_expr_test:
      - expr: count by (alertname, name) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{alertname="JvmCompileBacklog",name="sick"}', value: 1}]
  - interval: 1m
    input_series:
      - {series: 'jvmlag_jvms{instance="healthy",state="watched"}', values: 3x20}
      - {series: 'jvmlag_jvms{instance="sick",state="refused"}', values: 1x20}
    promql_expr_test:
      - expr: count by (alertname, instance) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{alertname="JvmNotWatched",instance="sick"}', value: 1}]
  - interval: 1m
    input_series:
      - {series: 'jvmlag_lost_seconds_total{name="healthy",cause="gc"}', values: 0+1x20}
      - {series: 'jvmlag_lost_seconds_total{name="sick",cause="cpu_throttled"}', values: 0+20x20}
    promql_expr_test:
      - expr: count by (alertname, name) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{alertname="JvmLosingTime",name="sick"}', value: 1}]
  - interval: 1m
    input_series:
      - {series: 'jvmlag_finding{name="healthy",id="lost_events",severity="info"}', values: 1x20}
      - {series: 'jvmlag_finding{name="sick",id="heap_growth",severity="warning"}', values: 1x20}
    promql_expr_test:
      - expr: count by (alertname, name) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: [{labels: '{alertname="JvmFinding",name="sick"}', value: 1}]
