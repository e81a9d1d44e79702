# Tries an alternative, and stops for a person when a step fails.
saga: booking
on_failure: handoff
steps:
  - name: reserve
    type: stock.create
    input: { qty: "{{ input.a }}" }
    otherwise: { type: crm.create, input: { qty: "{{ input.b }}" } }
  - { name: tell, type: stock.notify, input: {} }
  - { name: charge, type: pay.create, input: { qty: "{{ input.c }}" } }
