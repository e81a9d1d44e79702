# For `promtool test rules`. Each case has a time at which its alert is quiet, and one at which it fires.
rule_files: [alerts.yaml]
evaluation_interval: 1m
tests:
  - interval: 1m # One replica of two may be down.
    input_series:
      - { series: 'up{job="guard", instance="a"}', values: 0x20 }
      - { series: 'up{job="guard", instance="b"}', values: 1x9 0x10 }
    alert_rule_test:
      - { alertname: GuardDown, eval_time: 9m }
      - alertname: GuardDown
        eval_time: 13m
        exp_alerts:
          - exp_labels: { job: guard, severity: page }
            exp_annotations: { summary: "No replica answers." }

  - interval: 1m # No target was ever discovered.
    input_series:
      - { series: 'up{job="other"}', values: 1x10 }
    alert_rule_test:
      - { alertname: GuardDown, eval_time: 1m }
      - alertname: GuardDown
        eval_time: 3m
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations: { summary: "No replica answers." }

  - interval: 1m # One job loses its targets, while another replaces a replica. Later that one loses them too.
    input_series:
      - { series: 'up{job="guard-eu", instance="a"}', values: 1x9 stale }
      - { series: 'up{job="guard-us", instance="b"}', values: 1x4 stale }
      - { series: 'up{job="guard-us", instance="c"}', values: _x6 1x14 stale }
    alert_rule_test:
      - { alertname: GuardDown, eval_time: 9m }
      - alertname: GuardDown
        eval_time: 13m
        exp_alerts:
          - exp_labels: { job: guard-eu, severity: page }
            exp_annotations: { summary: "No replica answers." }
      - alertname: GuardDown
        eval_time: 3h
        exp_alerts:
          - exp_labels: { severity: page }
            exp_annotations: { summary: "No replica answers." }

  - interval: 1m # One failed scrape is tolerated.
    input_series:
      - { series: 'guard_database_up{job="guard"}', values: 1 0 1 1 0x10 }
    alert_rule_test:
      - { alertname: GuardDatabaseDown, eval_time: 2m }
      - alertname: GuardDatabaseDown
        eval_time: 7m
        exp_alerts:
          - exp_labels: { job: guard, severity: page }
            exp_annotations: { summary: "A replica cannot read its database." }

  - interval: 1m # The first 500 makes a new series.
    input_series:
      - { series: 'guard_http_requests_total{job="guard", route="/v1/actions", status="500"}', values: _x14 1x30 }
    alert_rule_test:
      - { alertname: GuardInternalErrors, eval_time: 30m }
      - alertname: GuardInternalErrors
        eval_time: 16m
        exp_alerts:
          - exp_labels: { job: guard, severity: ticket }
            exp_annotations: { summary: "Requests have failed with an internal error." }

  - interval: 1m # A later one raises it.
    input_series:
      - { series: 'guard_http_requests_total{job="guard", route="/v1/actions", status="500"}', values: 1x29 2x10 }
    alert_rule_test:
      - { alertname: GuardInternalErrors, eval_time: 25m }
      - alertname: GuardInternalErrors
        eval_time: 32m
        exp_alerts:
          - exp_labels: { job: guard, severity: ticket }
            exp_annotations: { summary: "Requests have failed with an internal error." }

  - interval: 1m # Probes are not counted.
    input_series:
      - { series: 'guard_http_requests_total{job="guard", route="/v1/actions", status="201"}', values: 0+100x40 }
      - { series: 'guard_http_requests_total{job="guard", route="/v1/actions", status="503"}', values: 0+1x19 20+20x20 }
      - { series: 'guard_http_requests_total{job="guard", route="/readyz", status="503"}', values: 0+50x40 }
      - { series: 'guard_http_requests_total{job="guard", route="/healthz", status="200"}', values: 0+1000x40 }
    alert_rule_test:
      - { alertname: GuardShedding, eval_time: 19m }
      - alertname: GuardShedding
        eval_time: 38m
        exp_alerts:
          - exp_labels: { job: guard, severity: page }
            exp_annotations: { summary: "More than 5% of requests are refused with 429 or 503." }

  - interval: 1m
    input_series:
      - { series: 'guard_outbox_lag_seconds{job="guard"}', values: 30x9 90x10 }
    alert_rule_test:
      - { alertname: GuardOutboxLagging, eval_time: 9m }
      - alertname: GuardOutboxLagging
        eval_time: 16m
        exp_alerts:
          - exp_labels: { job: guard, severity: page }
            exp_annotations: { summary: "Work that is due has waited for over a minute." }

  - interval: 1m # A conflict is a definite answer.
    input_series:
      - { series: 'guard_calls_total{job="guard", system="crm", outcome="conflict"}', values: 0+10x40 }
      - { series: 'guard_calls_total{job="guard", system="erp", outcome="applied"}', values: 0+10x40 }
      - { series: 'guard_calls_total{job="guard", system="erp", outcome="retry"}', values: 0+1x19 20+10x20 }
    alert_rule_test:
      - { alertname: GuardSystemFailing, eval_time: 19m }
      - alertname: GuardSystemFailing
        eval_time: 38m
        exp_alerts:
          - exp_labels: { job: guard, severity: page, system: erp }
            exp_annotations: { summary: "Over a quarter of the calls to erp get no definite answer." }

  - interval: 1m
    input_series:
      - { series: 'guard_oldest_unknown_age_seconds{job="guard"}', values: 0+60x30 }
    alert_rule_test:
      - { alertname: GuardUnknownTooLong, eval_time: 18m }
      - alertname: GuardUnknownTooLong
        eval_time: 22m
        exp_alerts:
          - exp_labels: { job: guard, severity: ticket }
            exp_annotations: { summary: "A write over 15 minutes old may or may not have taken effect." }

  - interval: 1m # Two replicas give one alert.
    input_series:
      - { series: 'guard_stalled_tasks{job="guard", instance="a"}', values: 0x9 2x10 }
      - { series: 'guard_stalled_tasks{job="guard", instance="b"}', values: 0x9 2x10 }
    alert_rule_test:
      - { alertname: GuardTasksStalled, eval_time: 12m }
      - alertname: GuardTasksStalled
        eval_time: 16m
        exp_alerts:
          - exp_labels: { job: guard, severity: ticket }
            exp_annotations: { summary: "Tasks have neither settled nor reached a person." }

  - interval: 1m # Refusals alone are a limit at work. One replica's suspension is enough.
    input_series:
      - { series: 'guard_limit_refusals_total{job="guard", instance="a"}', values: 0+5x40 }
      - { series: 'guard_automatic_suspensions_total{job="guard", instance="a"}', values: 0x40 }
      - { series: 'guard_automatic_suspensions_total{job="guard", instance="b"}', values: 0x19 1x20 }
    alert_rule_test:
      - { alertname: GuardSubjectSuspended, eval_time: 19m }
      - alertname: GuardSubjectSuspended
        eval_time: 21m
        exp_alerts:
          - exp_labels: { job: guard, severity: ticket }
            exp_annotations: { summary: "An agent went over a limit, and is suspended until an administrator lifts that." }
      - { alertname: GuardSubjectSuspended, eval_time: 36m }

  - interval: 1m # A conflict is expected behaviour, not a failure.
    input_series:
      - { series: 'guard_failed_compensations_total{job="guard", state="conflict"}', values: 0+1x30 }
      - { series: 'guard_failed_compensations_total{job="guard", state="denied"}', values: 0x19 1x10 }
    alert_rule_test:
      - { alertname: GuardCompensationsFailing, eval_time: 19m }
      - alertname: GuardCompensationsFailing
        eval_time: 21m
        exp_alerts:
          - exp_labels: { job: guard, severity: ticket, state: denied }
            exp_annotations: { summary: "An undo ended as denied, so its write still stands." }

  - interval: 1m
    input_series:
      - { series: 'guard_dead_letters{job="guard", source="write"}', values: 1x20 }
      - { series: 'guard_dead_letters{job="guard", source="message"}', values: 0x20 }
    alert_rule_test:
      - { alertname: GuardDeadLetters, eval_time: 10m }
      - alertname: GuardDeadLetters
        eval_time: 16m
        exp_alerts:
          - exp_labels: { job: guard, severity: ticket, source: write }
            exp_annotations: { summary: "Dead letters wait for a person." }

  - interval: 1m
    input_series:
      - { series: 'guard_overdue_handoffs{job="guard"}', values: 3x40 }
    alert_rule_test:
      - { alertname: GuardHandoffsOverdue, eval_time: 20m }
      - alertname: GuardHandoffsOverdue
        eval_time: 31m
        exp_alerts:
          - exp_labels: { job: guard, severity: ticket }
            exp_annotations: { summary: "Handoffs are past their next check." }

  - interval: 1m
    input_series:
      - { series: 'guard_oldest_notification_age_seconds{job="guard"}', values: 0+60x30 }
    alert_rule_test:
      - { alertname: GuardNotificationsLate, eval_time: 18m }
      - alertname: GuardNotificationsLate
        eval_time: 22m
        exp_alerts:
          - exp_labels: { job: guard, severity: ticket }
            exp_annotations: { summary: "A webhook has not accepted a notification for 15 minutes." }

  - interval: 1m # It lasts an hour, though the replica that noticed has restarted.
    input_series:
      - { series: 'guard_database_rollbacks_total{job="guard"}', values: 0x9 1x4 0x70 }
      - { series: 'guard_rollback_until_timestamp_seconds{job="guard"}', values: 0x9 590x4 0x70 }
    alert_rule_test:
      - { alertname: GuardDatabaseRolledBack, eval_time: 9m }
      - alertname: GuardDatabaseRolledBack
        eval_time: 40m
        exp_alerts:
          - exp_labels: { job: guard, severity: page }
            exp_annotations: { summary: "The database has lost commits. The log names the window in which writes may be unrecorded." }
      - { alertname: GuardDatabaseRolledBack, eval_time: 71m }

  - interval: 1m
    input_series:
      - { series: 'guard_clock_ahead_seconds{job="guard"}', values: 2x9 3600x10 }
    alert_rule_test:
      - { alertname: GuardClockAhead, eval_time: 9m }
      - alertname: GuardClockAhead
        eval_time: 16m
        exp_alerts:
          - exp_labels: { job: guard, severity: ticket }
            exp_annotations: { summary: "The database's clock has stepped back by over a minute." }

  - interval: 1m # A short pause is no cause for alarm.
    input_series:
      - { series: 'guard_open_circuits{job="guard", system="crm"}', values: 1x4 0 1x20 }
    alert_rule_test:
      - { alertname: GuardSystemPaused, eval_time: 12m }
      - alertname: GuardSystemPaused
        eval_time: 17m
        exp_alerts:
          - exp_labels: { job: guard, system: crm, severity: page }
            exp_annotations: { summary: "Calls to crm have been paused for 10 minutes." }
