# Tables of values
diff.field: Field
diff.before: Before
diff.written: Agent wrote
diff.now: Now
diff.then: When settled
diff.changed: changed
diff.unrestored: not restored
diff.part: part
diff.became: became
diff.would_become: would become
diff.proposed: Asked for
proposal.changed: changes
proposal.removed: deleted
diff.others: "{n} more fields, all unchanged"
diff.others.one: One more field, unchanged
diff.read: Checked
diff.refresh: Check again
diff.open: Open in {system}
diff.old: Old value
diff.new: New value
diff.whole: Show all
diff.more_places: "{n} more places in it differ"
diff.more_places.one: One more place in it differs
proposal.omitted: left out
value.null: no value
value.not_kept: not kept
value.not_kept_changed: changed (value not kept)
value.unknown: not known
