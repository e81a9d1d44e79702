# Holds every step but one, tries an alternative, and stops for a person when a step fails.
saga: renewal
on_failure: handoff
steps:
  - name: reserve
    type: stock.create_both
    input: { qty: "{{ input.a }}" }
    otherwise: { type: crm.create_held, input: { qty: "{{ input.b }}" } }
  - { name: charge, type: pay.create_approved, input: { qty: "{{ input.c }}" } }
  - { name: tell, type: stock.notify_both, input: {} }
