# Undoes itself when a step fails.
saga: order
deadline: 20s
on_failure: compensate
steps:
  - { name: charge, type: pay.create, input: { qty: "{{ input.a }}" } }
  - { name: reserve, type: stock.create, input: { qty: "{{ input.b }}" } }
  - { name: raise, type: stock.amend, input: { record: "{{ steps.reserve.object }}", qty: "{{ input.c }}" } }
  - { name: book, type: crm.create, input: { qty: "{{ input.d }}" } }
