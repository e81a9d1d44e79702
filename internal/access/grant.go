package access

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
	"time"

	"example.com/guard/internal/wire"
)

// Permission is one thing that a grant allows.
type Permission string

// The permissions.
const (
	Read       Permission = "read"
	Act        Permission = "act"
	Compensate Permission = "compensate"
	Resolve    Permission = "resolve"
	// Erase needs no newer policy format: an earlier release keeps the word, and gives nothing for it.
	Erase Permission = "erase"
)

// Reach says whose tasks a grant covers.
type Reach string

// The values of a grant's `tasks`.
const (
	OwnTasks Reach = "own"
	AnyTask  Reach = "any"
	// GroupTasks are those that members of the grant's group made.
	GroupTasks Reach = "group"
)

// AllSystems in a grant covers every system.
const AllSystems wire.SystemName = "*"

// GrantID names a grant in its tenant.
type GrantID string

// Grant gives permissions to `sub:NAME` or `group:NAME`.
type Grant struct {
	ID          GrantID           `json:"id"`
	Principal   string            `json:"principal"`
	Permissions []Permission      `json:"permissions"`
	Systems     []wire.SystemName `json:"systems"`
	Tasks       Reach             `json:"tasks"`

	// Actions narrows Act, unless it is empty.
	Actions  []Pattern `json:"actions,omitempty"`
	Limits   []Limit   `json:"limits,omitempty"`
	OnExceed OnExceed  `json:"on_exceed,omitempty"`
	// UndoGrace is for how long Compensate covers a completed task of the caller's own.
	UndoGrace Period `json:"undo_grace,omitzero"`
}

// Pattern matches action types. Its * stands for any text.
type Pattern string

// Matches reports whether the pattern covers the type.
func (p Pattern) Matches(t wire.ActionType) bool {
	matches, _ := path.Match(string(p), string(t)) // a grant has no pattern with other special characters
	return matches
}

// Period is a length of time, with the text that an administrator gave for it.
type Period struct {
	Text   string        `json:"text"`
	Length time.Duration `json:"length"`
}

// Limit caps what one subject writes in any span of Per: the total of Sum, or with no Sum the number of writes.
type Limit struct {
	Sum string      `json:"sum,omitempty"`
	Max json.Number `json:"max"`
	Per Period      `json:"per"`
}

// OnExceed is what follows a write over a limit, besides its refusal.
type OnExceed string

// Suspend is the value of `on_exceed` that suspends the subject.
const Suspend OnExceed = "suspend"

// Plain reports that the grant has only what the first release knew.
func (g Grant) Plain() bool {
	return g.Tasks != GroupTasks && len(g.Actions)+len(g.Limits) == 0 && g.OnExceed == "" && g.UndoGrace == Period{}
}

// Group returns the principal's group, or "" if it is a subject.
func (g Grant) Group() string {
	if name, isGroup := strings.CutPrefix(g.Principal, "group:"); isGroup {
		return name
	}
	return ""
}

func (g Grant) gives(id Identity, p Permission) bool {
	if !slices.Contains(g.Permissions, p) {
		return false
	}
	kind, name, _ := strings.Cut(g.Principal, ":")
	return kind == "sub" && Subject(name) == id.Subject || kind == "group" && slices.Contains(id.Groups, name)
}

func (g Grant) reaches(caller Subject, owner Owner) bool {
	return owner.Subject == caller || g.Tasks == AnyTask || g.Tasks == GroupTasks && slices.Contains(owner.Groups, g.Group())
}

// Includes reports whether the grant's `systems` and `actions` take in the type.
func (g Grant) Includes(t wire.ActionType) bool {
	return includes(g.Systems, t.System()) && (len(g.Actions) == 0 || slices.ContainsFunc(g.Actions, func(p Pattern) bool { return p.Matches(t) }))
}

// Allows reports whether the grant lets id make writes of the type, in the tasks that it reaches.
func (g Grant) Allows(id Identity, t wire.ActionType) bool { return g.gives(id, Act) && g.Includes(t) }

func includes(systems []wire.SystemName, system wire.SystemName) bool {
	return slices.Contains(systems, AllSystems) || slices.Contains(systems, system)
}
