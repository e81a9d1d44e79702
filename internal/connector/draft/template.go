package draft

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"example.com/guard/internal/connector/draft/service"
	"example.com/guard/internal/connector/templates"
)

// fromTemplate returns a template without its records.
func fromTemplate(name string, d *service.Description) (*base, error) {
	text, err := templates.Connector(name)
	if err != nil {
		return nil, err
	}
	b := &base{stem: name, template: name, prefix: variablePrefix(name), protocol: d.Protocol}
	if err := b.parse(text); err != nil {
		return nil, err
	}
	if why := b.misfit(); why != "" {
		return nil, fmt.Errorf("the template %s does not fit this %s file: %s; leave the template out, and the draft takes the protocol's conventions", name, d.Protocol, why)
	}
	b.pin = service.Map("read", service.Map("version", service.Text(headerVersion)))
	b.comments, b.text = b.withoutRecords(text)
	if serviceName.MatchString(d.Title) {
		b.text = gatewayService.ReplaceAllString(b.text, "${1}$${SAP_SERVICE:-"+d.Title+"}")
	}
	return b, nil
}

var (
	// gatewayService is the end of an address that names one of SAP's services. A service's namespace is its name.
	gatewayService = regexp.MustCompile(`(?m)^(base_url: .*/sap/opu/odata/sap/)\w+`)
	serviceName    = regexp.MustCompile(`^\w+$`)

	v2Envelope   = regexp.MustCompile(`\bresponse\.body\.d\b`)
	placeholder  = regexp.MustCompile(`\$\((\w+)\)`)
	placeholders = []string{"name", "path", "model", "key", "record_path", "fields", "writable", "schemas", "values", "field", "value", "marker", "condition", "where", "limit", "formats", "items"}
)

// misfit says why the template's defaults cannot serve the entities of such a file.
func (b *base) misfit() string {
	if b.shipped == nil {
		return "it has no entities"
	}
	if read := b.textOr(nil, "$(record_path)", "read", "request", "path"); !strings.HasPrefix(read, "$(record_path)") {
		return "it does not read a record at a path of its own"
	}
	if b.defaults != nil {
		for _, match := range placeholder.FindAllStringSubmatch(string(b.defaults.JSON()), -1) {
			if !slices.Contains(placeholders, match[1]) && at(b.defaults, "vars", match[1]) == nil {
				return "each of its entities needs a " + match[1] + ", which the file does not give"
			}
		}
	}
	speaks := service.OpenAPI
	switch {
	case v2Envelope.MatchString(b.textOr(nil, "", "read", "fields")):
		speaks = service.ODataV2
	case strings.HasPrefix(b.textOr(nil, "", "record_path"), "$(path)("):
		speaks = service.ODataV4
	}
	if b.protocol != service.OpenAPI && speaks != b.protocol {
		return "its system does not speak that"
	}
	return ""
}

var (
	topLevelKey = regexp.MustCompile(`^(\w+):`)
	recordKeys  = []string{"entities", "objects", "actions", "reads", "include"}
)

// withoutRecords cuts the text, so that its comments stay. Of the opening one it drops the lines that name records
// too: the title, the probe's command, and any list of paths.
func (b *base) withoutRecords(template string) (comments []string, text string) {
	lines := strings.Split(template, "\n")
	for i := 0; len(lines) > 0 && strings.HasPrefix(lines[0], "#"); i, lines = i+1, lines[1:] {
		line := strings.TrimPrefix(lines[0][1:], " ")
		inList := strings.HasPrefix(line, " ") || strings.HasSuffix(line, ":")
		if i > 0 && line != "" && !inList && templates.ProbeCommand(line) == "" {
			comments = append(comments, line)
		}
	}
	var kept, pending []string
	keeping := true
	for _, line := range lines {
		if line == "" || line[0] == '#' { // it belongs to what follows
			pending = append(pending, line)
			continue
		}
		if key := topLevelKey.FindStringSubmatch(line); key != nil {
			keeping = !slices.Contains(recordKeys, key[1])
		}
		if keeping {
			kept = append(append(kept, pending...), line)
		}
		pending = nil
	}
	return comments, strings.Join(kept, "\n") + "\n"
}
