package console

import (
	"slices"

	"example.com/guard/internal/access"
	"example.com/guard/internal/connector"
	"example.com/guard/internal/wire"
)

// systems are those that the person may read.
type systems []*connector.System

func (req *pageRequest) systems() (systems, error) {
	c, err := req.service.Catalogue(req.ctx(), req.caller())
	return slices.DeleteFunc(c.Systems, func(s *connector.System) bool { return !c.May(access.Read, s.Name) }), err
}

func (all systems) teams() (teams []wire.Team) {
	for _, s := range all {
		teams = append(teams, s.Owner)
	}
	slices.Sort(teams)
	return slices.Compact(teams)
}

// action returns nil for a type that the connectors no longer define.
func (all systems) action(actionType wire.ActionType) *connector.Action {
	for _, s := range all {
		for _, action := range s.Actions {
			if action.Type == actionType {
				return action
			}
		}
	}
	return nil
}
