package main

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A CRM record has the stub's own six fields and these, each with one of so many values.
const (
	furtherFields  = 194
	valuesPerField = 1024
)

var (
	topics = strings.Fields(`account billing shipping contract renewal partner campaign forecast invoice payment support
		territory product discount approval delivery warranty compliance onboarding quote lead competitor service credit`)
	words = strings.Fields(`the a to of and for with on after before customer asked called agreed wants needs sent pending revised
		quote pricing budget board legal review procurement warehouse pallet freight customs delay quarter renewal seats
		licence upgrade pilot rollout training migration invoice overdue credit limit approved rejected escalated manager
		director finance meeting demo workshop follow up next week month March June October signed draft terms net thirty
		volume rebate competitor cheaper concerns security audit questionnaire integration plant Rotterdam Leeds Lyon Osaka
		Denver site visit replacement damaged return spare parts maintenance contract extension cancelled confirmed by
		phone email voicemail left no reply urgent shipment partial backorder forecast reduced increased sponsor changed`)
	syllables = strings.Fields(`al an ar bel ber bro ca chen cor da del dor el en fa fen gar gro ha hol in is jo ka kin la lin
		lo ma mer mi na nor o pa per qui ra ren ro sa sen son sta ta ter ton u va ver wa win ya zo`)
)

func pick(r *rand.Rand, from []string) string { return from[r.IntN(len(from))] }

func coined(r *rand.Rand) string {
	return pick(r, syllables) + pick(r, syllables) + pick(r, syllables)
}

func proper(r *rand.Rand) string {
	name := coined(r)
	return strings.ToUpper(name[:1]) + name[1:]
}

func sentence(r *rand.Rand) string {
	text := make([]string, 6+r.IntN(28))
	for i := range text {
		text[i] = pick(r, words)
	}
	return proper(r) + " " + strings.Join(text, " ") + "."
}

func text(value func(*rand.Rand) string) func(*rand.Rand) string {
	return func(r *rand.Rand) string { return strconv.Quote(value(r)) }
}

// fieldKinds are what a CRM's fields hold: the names that such a field may end in, and its value as JSON.
var fieldKinds = []struct {
	names string
	value func(*rand.Rand) string
}{
	{"owner_id record_id parent_id external_key", text(func(r *rand.Rand) string {
		return fmt.Sprintf("%08x-%04x-%04x-%04x-%012x", r.Uint32(), r.IntN(1<<16), r.IntN(1<<16), r.IntN(1<<16), r.Int64N(1<<48))
	})},
	{"reviewed_at start_date last_activity_at due_on", text(func(r *rand.Rand) string {
		return time.Unix(1_600_000_000+r.Int64N(200_000_000), 0).UTC().Format(time.RFC3339)
	})},
	{"amount total_base_currency annual_value margin", func(r *rand.Rand) string { return fmt.Sprintf("%d.%02d", r.IntN(250_000), 1+r.IntN(99)) }},
	{"count score days_open sequence_number", func(r *rand.Rand) string { return strconv.Itoa(r.IntN(2000)) }},
	{"is_active opt_out needs_review locked", func(r *rand.Rand) string { return strconv.FormatBool(r.IntN(2) == 0) }},
	{"status category stage reason_code", text(func(r *rand.Rand) string { return pick(r, topics) + "_" + pick(r, words) })},
	{"contact_name manager company display_name", text(func(r *rand.Rand) string { return proper(r) + " " + proper(r) })},
	{"email contact_email reply_to notify_address", text(func(r *rand.Rand) string { return coined(r) + "." + coined(r) + "@" + coined(r) + ".example" })},
	{"address street_line location office", text(func(r *rand.Rand) string {
		return fmt.Sprintf("%d %s Road, %05d %s", 1+r.IntN(400), proper(r), r.IntN(100_000), proper(r))
	})},
	{"description notes next_step comments", text(sentence)},
}

// renderedFields holds every `,"name":value` ready, so that a record costs the stub only its copying. A tenth are null.
var renderedFields = sync.OnceValue(func() (all [furtherFields][]string) {
	r := rand.New(rand.NewPCG(1, 2)) //nolint:gosec // every run has the same values
	for i := range all {
		kind := fieldKinds[i%len(fieldKinds)]
		name := topics[(i/len(fieldKinds)+i%len(fieldKinds))%len(topics)] + "_" + pick(r, strings.Fields(kind.names))
		for range valuesPerField {
			value := "null"
			if r.IntN(10) > 0 {
				value = kind.value(r)
			}
			all[i] = append(all[i], `,"`+name+`":`+value)
		}
	}
	return all
})

// appendFurtherFields adds about 10 KB of fields, which are always the same for one id.
func appendFurtherFields(record []byte, id string) []byte {
	seed := fnv.New64a()
	_, _ = seed.Write([]byte(id))
	r := rand.NewPCG(seed.Sum64(), 0)
	for _, values := range renderedFields() {
		record = append(record, values[r.Uint64()%valuesPerField]...)
	}
	return record
}
