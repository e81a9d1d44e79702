package connector

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"

	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/platform/yamlfile"
	"example.com/guard/internal/record"
	"example.com/guard/internal/wire"
)

// Object is a kind of record. Its methods may be called on nil.
type Object struct {
	Name string
	// Entity is set when it comes from an entity.
	Entity bool
	// Stamped are the fields that change with every write, the one that holds the version included.
	Stamped record.Names
	Parts   []*Part
	// VersionsUnique is set when a compensation promises that this object's versions never repeat, and none denies it.
	VersionsUnique bool

	// versionFields are those of Stamped that the connector does not list itself.
	versionFields record.Names
	// keep is nil if the whole record is stored.
	keep        record.Names
	read        *request
	interpreter interpreter
	link        urlTemplate
}

var defaultReadOutcomes = []OutcomeFile{
	{When: "response.status == 200", Is: wire.Applied},
	{When: "response.status in [404, 410]", Is: wire.Absent},
	{When: "response.status in [401, 403]", Is: wire.Denied},
	{When: "true", Is: wire.Retry},
}

// fixedOrigin is a link whose host no object id can change.
var fixedOrigin = regexp.MustCompile(`^https?://[^/?#{}@\s]+[/?#]`)

func (c *compiler) object(at *yamlfile.Node, f ObjectFile) *Object {
	c.name(at, at.Key)
	o := &Object{Name: at.Key, Entity: c.entities.Get(at.Key) != nil, Stamped: f.Stamped, keep: c.keep(at, f.Keep), interpreter: interpreter{system: c.system}}
	if f.Link != "" {
		c.check(fixedOrigin.MatchString(f.Link), at.At("link"), "a link must begin with http(s), a fixed host and /, as in https://crm.example/orders/{{ object }}")
		o.link = c.urlTemplate(at.At("link"), c.template(at.At("link"), linkEnv, f.Link), urlContext{}, func(literal string) string {
			pieces := strings.Split(literal, "#")
			for i, piece := range pieces {
				pieces[i] = escapeLiteral(piece)
			}
			return strings.Join(pieces, "#")
		})
	}
	if f.Read == nil {
		c.check(f.Version == "" && f.Fields == "" && f.Outcomes == nil && f.Parts == nil, at, "version, fields, outcomes and parts go with `read`; add it")
		return o
	}
	f.Read.Method = cmp.Or(f.Read.Method, "GET")
	o.read = c.request(at, "read", readEnv, f.Read)
	c.check(o.read.Uses("object"), at.At("read"), "the read does not say which record; put {{ object }} in it")
	o.interpreter.rules = c.rules(at, readAnswerEnv, append(f.Outcomes, defaultReadOutcomes...), readOutcomes)
	c.result(at, readAnswerEnv, &ResultFile{Version: f.Version, Fields: cmp.Or(f.Fields, "response.body")}, &o.interpreter)
	for _, ref := range refs(o.interpreter.version) {
		path, inBody := strings.CutPrefix(strings.Replace(ref, "response.xml.", "response.body.", 1), "response.body.")
		if !inBody {
			continue
		}
		if o.versionFields = append(o.versionFields, path); cmp.Or(f.Fields, "response.body") != "response.body" { // it may unwrap the body
			o.versionFields = append(o.versionFields, path[strings.LastIndex(path, ".")+1:])
		}
	}
	if o.keep != nil {
		o.keep = append(o.keep, o.versionFields...)
	}
	o.versionFields = slices.DeleteFunc(o.versionFields, o.Stamped.Covers)
	o.Stamped = slices.Concat(o.Stamped, o.versionFields)
	for _, n := range at.Get("parts").Members() {
		o.Parts = append(o.Parts, c.part(n, f.Parts[n.Key]))
	}
	return o
}

// Stamps returns the fields that comparisons leave out.
func (o *Object) Stamps() record.Names {
	if o == nil {
		return nil
	}
	return o.Stamped
}

// HasParts reports whether a read of the record takes further reads.
func (o *Object) HasParts() bool { return o != nil && len(o.Parts) > 0 }

// IsPart reports whether the name is one of the object's parts.
func (o *Object) IsPart(name string) bool {
	return o != nil && slices.ContainsFunc(o.Parts, func(p *Part) bool { return p.Name == name })
}

// HasUniqueVersions reports that a read shows a version, and that no version comes twice.
func (o *Object) HasUniqueVersions() bool { return o.HasVersion() && o.VersionsUnique }

// HasETag reports that the version is an ETag, which a caller may have given without its quotes.
func (o *Object) HasETag() bool {
	return o.HasVersion() && slices.ContainsFunc(o.interpreter.version.Refs, func(ref string) bool { return strings.HasSuffix(strings.ToLower(ref), "etag") })
}

// Readable reports whether the connector says how to read such a record.
func (o *Object) Readable() bool { return o != nil && o.read != nil }

// Link returns the record's page in its own system, or "".
func (o *Object) Link(id wire.ObjectID) string {
	if o == nil || id == "" {
		return ""
	}
	link, err := o.link.render(expr.Values{"object": string(id)})
	if err != nil {
		return ""
	}
	return link
}

// RenderRead builds the request that reads vars.Object.
func (o *Object) RenderRead(vars wire.Vars) (wire.Request, error) {
	switch {
	case !o.Readable():
		return wire.Request{}, errors.New("the connector has no `read` for this object")
	case vars.Object == "":
		return wire.Request{}, errors.New("the object's id is not known")
	}
	return o.read.render(values(vars))
}

// Interpret classifies the answer to a read as Applied, Absent, Denied or Retry.
func (o *Object) Interpret(vars wire.Vars, response wire.Response) wire.Observation {
	seen := o.interpreter.interpret(vars, response)
	switch {
	case seen.Outcome == wire.Unknown:
		seen.Outcome = wire.Retry
	case seen.Outcome == wire.Applied && seen.Fields == nil:
		return wire.Observation{Outcome: wire.Retry, Reason: o.interpreter.system.Answered(response.Status) + " with no record."}
	}
	return seen
}

// HasVersion reports whether the connector names a version in the answer to a read.
func (o *Object) HasVersion() bool { return o != nil && o.interpreter.version != nil }
