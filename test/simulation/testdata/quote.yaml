# Waits for an approval, sends two notices at its end, and undoes itself when a step fails.
saga: quote
deadline: 40s
on_failure: compensate
steps:
  - { name: reserve, type: stock.create, input: { qty: "{{ input.a }}" } }
  - { name: tell, type: stock.notify_held, input: {} }
  - { name: raise, type: stock.amend_approved, input: { record: "{{ steps.reserve.object }}", qty: "{{ input.b }}" } }
  - { name: book, type: crm.create_held, input: { qty: "{{ input.c }}" } }
