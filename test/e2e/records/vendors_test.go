package records

import (
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// The routes here give the system the API that a released template expects, as far as the tests use it.

const tokenPath = "/services/oauth2/token"

func tokenRoute(s *system, mux *http.ServeMux) {
	s.route(mux, "POST "+tokenPath, func(*http.Request) answer {
		return answer{status: http.StatusOK, body: fields{"access_token": "a-test-token", "token_type": "Bearer", "expires_in": 3600}}
	})
}

func weakTag(r revision) string { return "W/" + strconv.Quote(r.version) }

// odata serves entities such as accounts(ID) and A_SalesOrder('ID') under the root.
func odata(root string, show func(r revision, written bool) answer) func(*system, *http.ServeMux) {
	id := func(r *http.Request) string {
		_, key, _ := strings.Cut(r.PathValue("entity"), "(")
		return strings.Trim(key, "')")
	}
	return func(s *system, mux *http.ServeMux) {
		tokenRoute(s, mux)
		s.route(mux, "GET "+root+"/{$}", func(*http.Request) answer {
			return answer{status: http.StatusOK, header: map[string]string{"X-CSRF-Token": "a-test-token"}}
		})
		s.route(mux, "GET "+root+"/{entity}", func(r *http.Request) answer {
			found, _ := find(s.readable(), id(r))
			return show(found, false)
		})
		s.route(mux, "PATCH "+root+"/{entity}", func(r *http.Request) answer {
			old, _ := find(s.log, id(r))
			if r.Header.Get("If-Match") != weakTag(old) {
				return answer{status: http.StatusPreconditionFailed}
			}
			return show(s.store(old.id, merged(old.fields, s.writable(bodyOf(r)))), true)
		})
	}
}

func dynamics(root, key string) func(*system, *http.ServeMux) {
	return odata(root, func(r revision, _ bool) answer {
		return answer{status: http.StatusOK, body: merged(r.fields, fields{key: r.id, "@odata.etag": weakTag(r)})}
	})
}

var sap = odata("/sap/opu/odata/sap/API_SALES_ORDER_SRV", func(r revision, written bool) answer {
	header := map[string]string{"ETag": weakTag(r)}
	if written {
		return answer{status: http.StatusNoContent, header: header}
	}
	return answer{http.StatusOK, header, fields{"d": merged(r.fields, fields{"SalesOrder": r.id, "__metadata": fields{"etag": weakTag(r)}})}}
})

func quickbooks(s *system, mux *http.ServeMux) {
	show := func(r revision) answer {
		meta := fields{"Id": r.id, "SyncToken": strconv.Itoa(r.number), "MetaData": fields{"LastUpdatedTime": r.number}}
		return answer{status: http.StatusOK, body: fields{"Invoice": merged(r.fields, meta)}}
	}
	s.route(mux, "GET /invoice/{id}", func(r *http.Request) answer {
		found, _ := find(s.readable(), r.PathValue("id"))
		return show(found)
	})
	s.route(mux, "POST /invoice", func(r *http.Request) answer {
		body := bodyOf(r)
		old, _ := find(s.log, body["Id"].(string))
		if body["SyncToken"] != strconv.Itoa(old.number) {
			return answer{status: http.StatusBadRequest, body: parse(`{"Fault":{"Error":[{"code":"5010","Message":"Stale object"}]}}`)}
		}
		return show(s.store(old.id, merged(old.fields, s.writable(fields{"DueDate": body["DueDate"]}))))
	})
}

// salesforce needs the trait of coarse versions.
func salesforce(s *system, mux *http.ServeMux) {
	const path = "/services/data/v62.0/ui-api/records/{id}"
	modified := func(r revision) time.Time {
		second, _ := strconv.Atoi(strings.TrimPrefix(r.version, "t"))
		return time.Date(2030, time.January, 31, 9, 0, second, 0, time.UTC)
	}
	show := func(r revision) answer {
		values := fields{}
		for name, value := range r.fields {
			values[name] = fields{"value": value}
		}
		return answer{status: http.StatusOK, body: fields{"id": r.id, "lastModifiedDate": modified(r), "fields": values}}
	}
	tokenRoute(s, mux)
	s.route(mux, "GET "+path, func(r *http.Request) answer {
		found, _ := find(s.readable(), r.PathValue("id"))
		return show(found)
	})
	s.route(mux, "PATCH "+path, func(r *http.Request) answer {
		old, _ := find(s.log, r.PathValue("id"))
		if since, err := http.ParseTime(r.Header.Get("If-Unmodified-Since")); err != nil || modified(old).After(since) {
			return answer{status: http.StatusPreconditionFailed}
		}
		return show(s.store(old.id, merged(old.fields, s.writable(bodyOf(r)["fields"].(fields)))))
	})
}

// stripe stores payments as pi_1, pi_2 and so on, and the refund of pi_1 as re_pi_1.
func stripe(s *system, mux *http.ServeMux) {
	succeed := func(r *http.Request, id string, more fields) answer {
		amount, _ := strconv.Atoi(r.FormValue("amount"))
		f := fields{"amount": amount, "status": "succeeded", "metadata": fields{"guard_request": r.FormValue("metadata[guard_request]")}}
		return answer{status: http.StatusOK, body: s.view(s.store(id, merged(f, more)))}
	}
	s.route(mux, "POST /v1/payment_intents", func(r *http.Request) answer {
		s.created++
		return succeed(r, fmt.Sprint("pi_", s.created), fields{
			"customer": r.FormValue("customer"), "currency": r.FormValue("currency"), "payment_method": r.FormValue("payment_method"),
		})
	})
	s.route(mux, "GET /v1/payment_intents/{id}", func(r *http.Request) answer { return s.read(r.PathValue("id")) })
	s.route(mux, "POST /v1/refunds", func(r *http.Request) answer {
		return succeed(r, "re_"+r.FormValue("payment_intent"), fields{"parent": r.FormValue("payment_intent")})
	})
	s.route(mux, "GET /v1/refunds", func(r *http.Request) answer {
		refunds := []fields{}
		for _, refund := range children(s.readable(), r.FormValue("payment_intent")) {
			refunds = append(refunds, s.view(refund))
		}
		return answer{status: http.StatusOK, body: fields{"data": refunds}}
	})
}
