package admission

import (
	"fmt"
	"testing"

	"example.com/guard/internal/access"
	"example.com/guard/internal/wire"
)

// grab takes all that a party can get, one unit to a request.
func grab(p *pool, who party) (claims []*claim) {
	for c := new(claim); p.hold(c, who, 1); c = new(claim) {
		claims = append(claims, c)
	}
	return claims
}

func TestGreedyPartiesLeaveRoomForOthers(t *testing.T) {
	const limit, reserve = 2048, 1024
	for name, c := range map[string]struct {
		parties int
		greedy  func(name string) party
	}{
		"one caller":                  {1, func(string) party { return party{"ours", "hung", "agent"} }},
		"many subjects in one lane":   {3000, func(name string) party { return party{"ours", "hung", access.Subject(name)} }},
		"one subject in many lanes":   {3000, func(name string) party { return party{"ours", Lane(name), "rogue"} }},
		"all of another tenant":       {3000, func(name string) party { return party{"theirs", Lane(name), access.Subject(name)} }},
		"twenty tenants":              {20, func(name string) party { return party{wire.Tenant(name), "hung", "agent"} }},
		"eight subjects, eight lanes": {8, func(name string) party { return party{"ours", Lane(name), access.Subject(name)} }},
	} {
		p := newPool(limit, reserve)
		var claims []*claim
		for i := range c.parties {
			claims = append(claims, grab(p, c.greedy(fmt.Sprint(i)))...)
		}
		if len(claims) < limit {
			t.Errorf("%s: got only %d", name, len(claims))
		}
		others := grab(p, party{"ours", "healthy", "agent"})
		if claims = append(claims, others...); len(others) == 0 || len(claims) > limit+reserve {
			t.Errorf("%s: another party got %d, and all have %d", name, len(others), len(claims))
		}
		for _, held := range claims {
			p.release(held)
		}
		if p.used != 0 || p.reserved != 0 || len(p.accounts) != 0 {
			t.Errorf("%s: %d, %d and %d accounts are left", name, p.used, p.reserved, len(p.accounts))
		}
	}
}

func TestOnlyAGreedierUploadGivesWay(t *testing.T) {
	p, interrupted := newPool(10, 0), ""
	upload := func(name string, who party, amount int) *claim {
		c := new(claim)
		p.beginUpload(c, func() { interrupted += name })
		p.hold(c, who, amount)
		return c
	}
	// Each of the crowd's uploads is smaller than the honest one, but its tenant holds more.
	upload("h", party{"honest", uploading, "agent"}, 4)
	arrived := upload("a", party{"crowd", uploading, "a"}, 2)
	p.endUpload(arrived)
	oldest := upload("b", party{"crowd", uploading, "b"}, 2)
	upload("c", party{"crowd", uploading, "c"}, 2)

	if p.hold(new(claim), party{"crowd", uploading, "d"}, 3) || interrupted != "" {
		t.Errorf("the tenant that holds most got more, and interrupted %q", interrupted)
	}
	if !p.hold(new(claim), party{"third", uploading, "agent"}, 1) || interrupted != "b" {
		t.Errorf("a newcomer interrupted %q, want b", interrupted)
	}
	if p.hold(oldest, party{"crowd", uploading, "b"}, 1) || !p.endUpload(oldest) {
		t.Error("an evicted upload went on")
	}
}

func TestAFullLaneInterruptsNoUploadOfItsTenant(t *testing.T) {
	p, upload := newPool(3, 0), new(claim)
	p.beginUpload(upload, func() { t.Error("the upload was interrupted") })
	p.hold(upload, party{"ours", uploading, "agent"}, 1)

	for i := range 5 {
		p.hold(new(claim), party{"ours", "hung", access.Subject(fmt.Sprint(i))}, 1)
	}
}
