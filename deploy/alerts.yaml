# Prometheus alert rules. docs/operations.md says what to do for each.
# Gauges come from the shared database, so every replica reports the same: take max, never sum.
# Give each database's replicas a job name of their own, beginning with "guard".
groups:
  - name: guard-service
    rules:
      - alert: GuardDown
        # A job without targets has no `up` at all. It is missed by name for an hour, and after that only if it was the last.
        expr: |
          max by (job) (up{job=~"guard.*"}) == 0
          or (max by (job) (present_over_time(up{job=~"guard.*"}[1h])) unless on (job) up{job=~"guard.*"})
          or absent_over_time(up{job=~"guard.*"}[1h])
        for: 2m
        labels: { severity: page }
        annotations: { summary: No replica answers. }

      - alert: GuardDatabaseDown
        expr: guard_database_up == 0
        for: 2m
        labels: { severity: page }
        annotations: { summary: A replica cannot read its database. }

      - alert: GuardDatabaseRolledBack
        expr: max by (job) (max_over_time(guard_rollback_until_timestamp_seconds[1h])) > time() - 3600 and max by (job) (max_over_time(guard_database_rollbacks_total[1h])) > 0
        labels: { severity: page }
        annotations: { summary: The database has lost commits. The log names the window in which writes may be unrecorded. }

      - alert: GuardClockAhead
        expr: max by (job) (guard_clock_ahead_seconds) > 60
        for: 5m
        labels: { severity: ticket }
        annotations: { summary: The database's clock has stepped back by over a minute. }

      - alert: GuardInternalErrors
        expr: |
          sum by (job) (increase(guard_http_requests_total{status="500"}[10m])) > 0
          or sum by (job) (guard_http_requests_total{status="500"} unless guard_http_requests_total offset 10m)
        labels: { severity: ticket }
        annotations: { summary: Requests have failed with an internal error. }

      - alert: GuardShedding
        expr: |
          sum by (job) (rate(guard_http_requests_total{status=~"429|503", route!="/readyz"}[5m]))
          / sum by (job) (rate(guard_http_requests_total{route!~"/healthz|/readyz|/metrics"}[5m])) > 0.05
        for: 10m
        labels: { severity: page }
        annotations: { summary: More than 5% of requests are refused with 429 or 503. }

      - alert: GuardOutboxLagging
        expr: max by (job) (guard_outbox_lag_seconds) > 60
        for: 5m
        labels: { severity: page }
        annotations: { summary: Work that is due has waited for over a minute. }

      - alert: GuardSystemFailing
        expr: |
          sum by (job, system) (rate(guard_calls_total{outcome=~"unknown|retry"}[5m]))
          / sum by (job, system) (rate(guard_calls_total[5m])) > 0.25
        for: 10m
        labels: { severity: page }
        annotations: { summary: "Over a quarter of the calls to {{ $labels.system }} get no definite answer." }

      - alert: GuardSystemPaused
        expr: max by (job, system) (guard_open_circuits) > 0
        for: 10m
        labels: { severity: page }
        annotations: { summary: "Calls to {{ $labels.system }} have been paused for 10 minutes." }

  - name: guard-work
    rules:
      - alert: GuardUnknownTooLong
        expr: max by (job) (guard_oldest_unknown_age_seconds) > 900
        for: 5m
        labels: { severity: ticket }
        annotations: { summary: A write over 15 minutes old may or may not have taken effect. }

      - alert: GuardTasksStalled
        expr: max by (job) (guard_stalled_tasks) > 0
        for: 5m
        labels: { severity: ticket }
        annotations: { summary: Tasks have neither settled nor reached a person. }

      - alert: GuardCompensationsFailing
        expr: sum by (job, state) (increase(guard_failed_compensations_total{state=~"failed|denied"}[15m])) > 0
        labels: { severity: ticket }
        annotations: { summary: "An undo ended as {{ $labels.state }}, so its write still stands." }

      - alert: GuardSubjectSuspended
        expr: sum by (job) (increase(guard_automatic_suspensions_total[15m])) > 0
        labels: { severity: ticket }
        annotations: { summary: "An agent went over a limit, and is suspended until an administrator lifts that." }

      - alert: GuardDeadLetters
        expr: max by (job, source) (guard_dead_letters) > 0
        for: 15m
        labels: { severity: ticket }
        annotations: { summary: Dead letters wait for a person. }

      - alert: GuardHandoffsOverdue
        expr: max by (job) (guard_overdue_handoffs) > 0
        for: 30m
        labels: { severity: ticket }
        annotations: { summary: Handoffs are past their next check. }

      - alert: GuardNotificationsLate
        expr: max by (job) (guard_oldest_notification_age_seconds) > 900
        for: 5m
        labels: { severity: ticket }
        annotations: { summary: A webhook has not accepted a notification for 15 minutes. }
