# Alerts for jvmlag's main findings. When one fires, run `sudo jvmlag PID` on that host.
groups:
  - name: jvmlag
    rules:
      - alert: JvmFrozen
        expr: jvmlag_pause_in_progress_seconds > 5
        labels: {severity: critical}
        annotations: {summary: '{{ $labels.name }} has been stopped in one pause for over 5 s'}
      - alert: JvmLosingTime
        expr: rate(jvmlag_lost_seconds_total[5m]) > 0.1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: '{{ $labels.name }} loses over 10 % of its time to {{ $labels.cause }}'}
      - alert: JvmFinding
        expr: jvmlag_finding{severity!="info",id!~"long_pause|gc_overhead|compile_backlog|cpu_starved"} == 1
        for: 5m
        annotations: {summary: '{{ $labels.name }} has had the finding {{ $labels.id }} for 5 minutes'}
      - alert: JvmGcOverhead
        expr: rate(jvmlag_gc_stopped_seconds_total[2m]) > 0.13
        for: 5m
        labels: {severity: critical}
        annotations: {summary: '{{ $labels.name }} spends over 13 % of its time in GC pauses'}
      - alert: JvmLongPauses
        expr: jvmlag_longest_pause_seconds > 0.2 or jvmlag_utilization_min_ratio < 0.7
        for: 5m
        labels: {severity: warning}
        annotations: {summary: '{{ $labels.name }} has pauses of over 200 ms, or runs under 70 % of a second'}
      - alert: JvmSlowToStop
        expr: jvmlag_longest_time_to_stop_seconds > 0.1
        for: 5m
        labels: {severity: warning}
        annotations: {summary: '{{ $labels.name }} waits over 100 ms for one thread to stop'}
      - alert: JvmNonGcPauses
        expr: rate(jvmlag_stopped_seconds_total[5m]) - rate(jvmlag_gc_stopped_seconds_total[5m]) > 0.01
        for: 5m
        labels: {severity: warning}
        annotations: {summary: '{{ $labels.name }} spends over 1 % of its time in pauses that no GC log shows'}
      - alert: JvmAllocationStalls
        expr: increase(jvmlag_stalls_total[5m]) > 0 and jvmlag_longest_stall_seconds > 0.05
        labels: {severity: warning}
        annotations: {summary: '{{ $labels.name }} has threads waiting over 50 ms for its collector'}
      - alert: JvmCodeCacheFull
        expr: jvmlag_code_cache_times_full > 0
        labels: {severity: warning}
        annotations: {summary: '{{ $labels.name }} has filled its code cache'}
      - alert: JvmDeoptStorm
        expr: rate(jvmlag_deopts_total[2m]) > 100
        for: 5m
        labels: {severity: warning}
        annotations: {summary: '{{ $labels.name }} keeps falling back to the interpreter'}
      - alert: JvmCompileBacklog
        expr: max without (queue) (jvmlag_jit_longest_wait_seconds) > 2
        for: 10m
        labels: {severity: warning}
        annotations: {summary: '{{ $labels.name }} has methods waiting over 2 s to be compiled'}
      - alert: JvmNotWatched
        expr: sum without (state) (jvmlag_jvms{state="refused"}) > 0
        for: 10m
        labels: {severity: info}
        annotations: {summary: 'jvmlag cannot watch some JVMs on {{ $labels.instance }}; its log says why'}
