package task

import (
	"time"

	"example.com/guard/internal/access"
	"example.com/guard/internal/wire"
)

// PreviewID names the preview of a batch.
type PreviewID string

// BatchPreview is the job that says what a batch would do, and the limit of any batch that is started from it.
type BatchPreview struct {
	Tenant    wire.Tenant      `json:"tenant"`
	ID        PreviewID        `json:"id"`
	Agent     access.Subject   `json:"agent"`
	Since     time.Time        `json:"since"`
	Until     time.Time        `json:"until"`
	Requester access.Requester `json:"requester"`
	CreatedAt time.Time        `json:"created_at"`
	// Summary or Failure is set when it has ended.
	Summary *PreviewSummary `json:"summary,omitempty"`
	Failure string          `json:"failure,omitempty"`
}

// PreviewSummary sums up all parts of a preview.
type PreviewSummary struct {
	Digest   string         `json:"digest"`
	Outlooks []OutlookCount `json:"outlooks,omitempty"`
	// Tally is the one with which a batch begins.
	Tally BatchTally `json:"tally"`
	// Unfinished have later steps that the undo leaves out, and Released have waiting undos that it sets off.
	Unfinished     SomeTasks `json:"unfinished"`
	Released       SomeTasks `json:"released"`
	Unreadable     SomeTasks `json:"unreadable"`
	ReleasesUnseen bool      `json:"releases_unseen,omitempty"`
}

// OutlookCount is how many of a preview's items read alike.
type OutlookCount struct {
	Outlook string `json:"outlook"`
	Waits   bool   `json:"waits,omitempty"`
	Dropped bool   `json:"dropped,omitempty"`
	N       int    `json:"n"`
}

// SomeTasks counts tasks, and names the first few.
type SomeTasks struct {
	Named []string `json:"named,omitempty"`
	N     int      `json:"n"`
}

// Add counts one more.
func (s *SomeTasks) Add(id string) {
	const maxNamed = 10
	if s.N++; len(s.Named) < maxNamed {
		s.Named = append(s.Named, id)
	}
}

// More counts those that are not named.
func (s SomeTasks) More() int { return s.N - len(s.Named) }
