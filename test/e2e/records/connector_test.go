package records

// Changes to the connector that several files use.
var (
	// shortLag is for tests that wait for the guard to believe a read, and longLag for those in which it must not.
	shortLag = keys{"read_lag": "50ms"}
	longLag  = keys{"read_lag": "10m"}

	sendsRestore = keys{restore + "request.body": `"{{ restore }}"`}
	stamped      = keys{object + "stamped": "[modified_at]"}
	hasLines     = keys{object + "parts": `{lines: {read: {path: "/records/{{ object }}/lines"}}}`}

	// noBody is for a system whose answer to an update does not hold the record.
	noBody   = keys{update + "result": "{version: response.headers.etag}", restore + "result": "{version: response.headers.etag}"}
	readBack = keys{update + "result": "{object: object}", restore + "result": "{object: object}", update + "read_back": "true", restore + "read_back": "true"}

	// cancels makes the undo of a create a change of state.
	cancels = keys{remove + "request.method": "PATCH", remove + "request.body": "{state: cancelled}"}

	declaresDelete = keys{erase + "deletes": "true"}
	recreatesLines = keys{recreate + "request.body": `"{{ merge(forward.before, {'lines': forward.parts.lines}) }}"`}

	// unconditional is for a system without versions.
	unconditional = keys{
		object + "version": "", "defaults.result.version": "", "actions.delete": "",
		update + "request.headers.If-Match": "", restore + "request.headers.If-Match": "", remove + "request.headers.If-Match": "",
		restore + "guarantee": "none", remove + "guarantee": "none",
	}

	// byOldValue looks an undo up as the first release's manual advises for a record that has no room for a marker.
	byOldValue = keys{restore + "lookup": `{
  returns: current, request: {path: "/records/{{ object }}"}, outcomes: [{when: response.status == 200, is: applied}],
  matches: "result.fields.a == forward.before.a && result.version != version"}`}
)

const why = "The scoring job rewrites it every night."

// tolerates lets the undo of an update pass over the fields: a list, or `others`.
func tolerates(names string) keys {
	return keys{restore + "tolerate": "{fields: " + names + ", why: " + why + "}"}
}

// weak declares the `coarse` or the `content` guarantee.
func weak(guarantee string) keys {
	return keys{
		restore + "guarantee": guarantee, restore + "accept_risk": "Edits are rare.",
		remove + "guarantee": guarantee, remove + "accept_risk": "Edits are rare.",
	}
}
