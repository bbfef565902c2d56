groups:
  - name: understudy
    rules:
      - alert: ServerDown
        expr: up{job="understudy"} == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "The server or its database does not answer."}
      - alert: TicksNotRecorded
        expr: increase(understudy_ticks_unrecorded_total[5m]) > 0
        labels: {severity: critical}
        annotations: {summary: "Robots are being assisted, but their episodes are not being stored."}
      - alert: DiskNearlyFull
        expr: understudy_disk_free_bytes < 5e9
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The data folder's disk has less than 5 GB free."}
      - alert: DeadlinesMissed
        expr: rate(understudy_deadlines_missed_total[5m]) > 0.01 * rate(understudy_ticks_total[5m])
        for: 2m
        labels: {severity: warning}
        annotations: {summary: "Robots end more than 1% of their steps without an answer."}
      - alert: QueueStuck
        expr: understudy_queue_depth > 0
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "Jobs have been waiting for a worker for an hour without a break."}
      - alert: WorkersCrashing
        expr: increase(understudy_worker_exits_total{cause=~"crashed|out_of_memory"}[15m]) > 1
        labels: {severity: warning}
        annotations: {summary: "Workers crash or run out of memory."}
      - alert: TokensRefused
        expr: increase(understudy_calls_refused_total[10m]) > 100
        labels: {severity: warning}
        annotations: {summary: "Many calls come without a valid token."}
      - alert: CertificateExpiring
        expr: understudy_certificate_seconds_left < 14 * 86400
        labels: {severity: warning}
        annotations: {summary: "The lab's certificate expires within two weeks."}
