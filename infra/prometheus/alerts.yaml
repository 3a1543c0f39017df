# Alert rules for Davit. docs/prometheus.md says how to load them.
groups:
  - name: davit
    rules:
      - alert: DavitMetricsMissing
        expr: absent(davit_info)
        for: 30m
        labels: { severity: warning }
        annotations:
          summary: No Davit has pushed the metrics of a finished run for 30 minutes.
          description: Look for "Could not push the metrics" or a failed run in the scaler's log.

      # These two also fire when a function that pushed in the last day falls silent.
      - alert: DavitScalerFailing
        expr: |
          group by (cluster, job) (
            max_over_time(davit_last_success_timestamp_seconds{function="scaler"}[1d])
            or max_over_time(davit_last_failure_timestamp_seconds{function="scaler"}[1d])
          )
          unless on (cluster, job) max_over_time(davit_last_success_timestamp_seconds{function="scaler"}[5m])
        for: 10m
        labels: { severity: critical }
        annotations:
          summary: The scaler of cluster {{ $labels.cluster }} has reported no successful run for 15 minutes.
          description: The cluster may not scale up. Run davit doctor, and read the scaler's log.

      - alert: DavitReaperFailing
        expr: |
          group by (cluster, job) (
            max_over_time(davit_last_success_timestamp_seconds{function="reaper"}[1d])
            or max_over_time(davit_last_failure_timestamp_seconds{function="reaper"}[1d])
          )
          unless on (cluster, job) max_over_time(davit_last_success_timestamp_seconds{function="reaper"}[5m])
        for: 25m
        labels: { severity: warning }
        annotations:
          summary: The reaper of cluster {{ $labels.cluster }} has reported no successful run for 30 minutes.
          description: VMs that never join keep costing money. Run davit doctor, and read the reaper's log.

      - alert: DavitPodsPending
        expr: davit_oldest_pending_pod_seconds{dry_run="false"} > 900
        labels: { severity: warning }
        annotations:
          summary: A pod in cluster {{ $labels.cluster }} has been pending for {{ $value | humanizeDuration }}.
          description: Run davit plan for the reason and the fix.

      - alert: DavitGroupBackedOff
        expr: davit_findings{dry_run="false", reason="GroupBackedOff"} > 0
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: Group {{ $labels.node_group }} of cluster {{ $labels.cluster }} is backed off after a failed launch.
          description: Run davit why group/{{ $labels.node_group }} for the cloud's own words.

      - alert: DavitReaperDeclining
        expr: davit_findings{dry_run="false", reason="ReaperDeclined"} > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The reaper of cluster {{ $labels.cluster }} declines to delete VMs that never joined.
          description: Run davit plan for the reason and the fix.

      - alert: DavitHeldBack
        expr: davit_held_back{dry_run="false"} > 0
        for: 6h
        labels: { severity: warning }
        annotations:
          summary: A pause or another autoscaler has held Davit back in cluster {{ $labels.cluster }} for six hours.
          description: Run davit resume, or stop the other autoscaler.
