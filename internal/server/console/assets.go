package console

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"net/http"

	"github.com/go-chi/chi/v5"
)

//go:embed assets templates
var files embed.FS

// assets holds a digest of each file. It goes in the file's address, so that a browser may cache the file forever.
type assets map[string]string

func loadAssets() (assets, error) {
	entries, err := files.ReadDir("assets")
	if err != nil {
		return nil, err
	}
	a := assets{}
	for _, entry := range entries {
		content, err := files.ReadFile("assets/" + entry.Name())
		if err != nil {
			return nil, err
		}
		a[entry.Name()] = fmt.Sprintf("%.6x", sha256.Sum256(content))
	}
	return a, nil
}

func (a assets) serve(w http.ResponseWriter, r *http.Request) {
	name := chi.URLParam(r, "name")
	if a[name] == "" {
		http.NotFound(w, r)
		return
	}
	if r.URL.Query().Get("v") == a[name] { // during an upgrade, another replica's page may ask for another version
		w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	http.ServeFileFS(w, r, files, "assets/"+name)
}
