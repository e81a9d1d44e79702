package shop

import (
	"net/http"

	"example.com/guard/internal/demo/faults"
)

// Matches for the shop's writes. Each catches one request, unless Times is then set.
var (
	Charges   = faults.Match{Method: http.MethodPost, Path: "/charges", Body: `"customer"`}
	Refunds   = faults.Match{Method: http.MethodPost, Path: "/refund"}
	Reserves  = faults.Match{Method: http.MethodPost, Path: "/holds", Body: `"sku"`}
	Releases  = faults.Match{Method: http.MethodPost, Path: "/release"}
	Schedules = faults.Match{Method: http.MethodPost, Path: "/deliveries", Body: `"address"`}
	Cancels   = faults.Match{Method: http.MethodPost, Path: "/cancel"}
)

// LoseResult commits a matching write and never publishes its result, or for delivery drops its reply.
func LoseResult(m faults.Match) faults.Rule { return faults.Rule{Fault: faults.DropReply, Match: m} }

// FailRefunds answers 503 to every refund until its gate is released.
func FailRefunds() faults.Rule {
	m := Refunds
	m.Times = faults.Always
	return faults.Rule{Fault: faults.Answer, Match: m, Response: faults.Response{Status: http.StatusServiceUnavailable}}
}
