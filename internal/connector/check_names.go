package connector

import (
	"slices"
	"strings"

	"example.com/guard/internal/platform/expr"
	"example.com/guard/internal/platform/yamlfile"
)

// These checks find names that can never have a value. After `.?` or in a `version`, such a name would not even fail at
// run time.

// claimUse is a claim that an expression names.
type claimUse struct {
	path string
	err  error
}

// CheckClaims refuses a claim that the configuration does not open to connectors.
func (s *System) CheckClaims(open []string) error {
	for _, use := range s.claims {
		if !slices.ContainsFunc(open, func(name string) bool { return use.path == name || strings.HasPrefix(use.path, name+".") }) {
			return use.err
		}
	}
	return nil
}

// checkNames checks headers' names, and notes claims for CheckClaims.
func (c *compiler) checkNames(at *yamlfile.Node, used expr.Refs) {
	for _, ref := range used {
		if path, isClaim := strings.CutPrefix(strings.TrimPrefix(ref, "forward."), "claims."); isClaim && path != "?" {
			err := at.Errorf("no token's claim %q reaches connectors; list it under auth.template_claims in the guard's configuration", strings.TrimSuffix(path, ".?"))
			c.system.claims = append(c.system.claims, claimUse{path, err})
		}
		for _, headers := range []string{"response.headers.", "forward.receipt.headers.", "headers."} {
			name, ok := strings.CutPrefix(ref, headers)
			c.check(!ok || name == strings.ToLower(name), at, "header names are in lower case here; write %q for %q", strings.ToLower(name), name)
		}
	}
}

// checkInputFields refuses a field under root that a closed schema does not have.
func (c *compiler) checkInputFields(at *yamlfile.Node, used expr.Refs, root string, schema *yamlfile.Node) {
	if others := schema.Get("additionalProperties"); others == nil || string(others.JSON()) != "false" || schema.Get("patternProperties") != nil {
		return
	}
	var names expr.Refs
	for _, property := range schema.Get("properties").Members() {
		names = append(names, property.Key)
	}
	for _, ref := range used {
		if field, ok := strings.CutPrefix(ref, root+"."); ok && !names.Uses(field) {
			c.fail(at, "the input_schema allows no field %q; %s", field, yamlfile.Suggest(field, names))
		}
	}
}
