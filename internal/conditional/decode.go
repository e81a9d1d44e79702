package conditional

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"io"
	"mime"
	"net/http"
	"strings"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

var decompressors = map[string]func(io.Reader) (io.Reader, error){
	"gzip":    func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) },
	"x-gzip":  func(r io.Reader) (io.Reader, error) { return gzip.NewReader(r) },
	"deflate": func(r io.Reader) (io.Reader, error) { return zlib.NewReader(r) },
}

// readBody returns up to limit bytes of an answer's body, without its content encoding. The guard asks for none, but
// some gateways compress anyway.
func readBody(response *http.Response, limit int64) ([]byte, error) {
	body, err := io.ReadAll(io.LimitReader(response.Body, limit))
	decompress := decompressors[strings.ToLower(response.Header.Get("Content-Encoding"))]
	if err != nil || len(body) == 0 || int64(len(body)) == limit || decompress == nil {
		return body, err
	}
	plain, err := decompress(bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response.Header.Del("Content-Encoding")
	return io.ReadAll(io.LimitReader(plain, limit))
}

// toUTF8 decodes a body by the charset that its Content-Type declares, and makes the header say so. Bytes that do not
// decode become U+FFFD.
func toUTF8(header http.Header, body []byte) ([]byte, error) {
	if !strings.Contains(header.Get("Content-Type"), ";") {
		return body, nil
	}
	mediaType, parameters, _ := mime.ParseMediaType(header.Get("Content-Type"))
	charset, _ := htmlindex.Get(parameters["charset"])
	if name, _ := htmlindex.Name(charset); name == "" || name == "utf-8" {
		return body, nil
	}
	parameters["charset"] = "utf-8"
	header.Set("Content-Type", mime.FormatMediaType(mediaType, parameters))
	body, _, err := transform.Bytes(unicode.BOMOverride(charset.NewDecoder()), body)
	return body, err
}
