//go:build external

package console_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"example.com/guard/internal/platform/jsonvalue"
	"example.com/guard/internal/testkit/guardtest"
)

// browser is a headless Chromium in Shanghai. A script error or a breach of the content security policy fails the test.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) *browser {
	opts := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath("chromium"), chromedp.DisableGPU, chromedp.WSURLReadTimeout(guardtest.Patience),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true), chromedp.Flag("accept-lang", "en-GB"),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))
	if os.Geteuid() == 0 { // Chromium's sandbox refuses root
		opts = append(opts, chromedp.NoSandbox)
	}
	ctx, cancel := context.WithTimeout(context.Background(), 8*time.Minute)
	ctx, stop := chromedp.NewExecAllocator(ctx, opts...)
	var mu sync.Mutex
	var pageErrors []string
	ctx, closeTab := chromedp.NewContext(ctx, chromedp.WithListener(func(event any) {
		mu.Lock()
		defer mu.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			pageErrors = append(pageErrors, string(jsonvalue.Must(e.ExceptionDetails)))
		case *log.EventEntryAdded:
			if strings.Contains(e.Entry.Text, "Content Security Policy") {
				pageErrors = append(pageErrors, e.Entry.Text)
			}
		}
	}))
	t.Cleanup(func() {
		closeTab()
		stop()
		cancel()
		mu.Lock()
		defer mu.Unlock()
		for _, pageError := range pageErrors {
			t.Errorf("the browser reported: %s", pageError)
		}
	})
	b := &browser{t, ctx}
	b.resize(1280, 860)
	must(chromedp.Call(ctx, emulation.SetTimezoneOverride, emulation.SetTimezoneOverrideParams{TimezoneID: "Asia/Shanghai"}))
	return b
}

func (b *browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if err := chromedp.Do(b.ctx, steps...); err != nil {
		b.t.Fatal(err)
	}
}

func evaluate[T any](b *browser, script string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
	if err != nil {
		b.t.Fatal(err)
	}
	return value
}

func (b *browser) resize(width, height int64) { b.do(chromedp.EmulateViewport(width, height)) }
func (b *browser) open(address string)        { b.t.Helper(); b.do(chromedp.Navigate(address)) }
func (b *browser) keys(keys string)           { b.t.Helper(); b.do(chromedp.KeyEvent(keys)) }

// until waits for a condition, also across a navigation.
func (b *browser) until(condition string) {
	b.t.Helper()
	for end := time.Now().Add(guardtest.Patience); ; time.Sleep(30 * time.Millisecond) {
		if holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`document.readyState === "complete" && Boolean(`+condition+`)`)); holds {
			return
		} else if time.Now().After(end) {
			b.t.Fatalf("never true: %s\n%s", condition, evaluate[string](b, `document.body.innerText`))
		}
	}
}

func (b *browser) waitForText(text string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`document.body.innerText.includes(%q)`, text))
}

func (b *browser) click(selector string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`document.querySelector(%q)?.checkVisibility()`, selector))
	b.do(chromedp.Click(chromedp.CSS(selector)))
}

// press clicks what leads to another page, and waits for that.
func (b *browser) press(selector string) {
	b.t.Helper()
	evaluate[bool](b, `window.left = true`)
	b.click(selector)
	b.until(`!window.left`)
}

// fill opens a decision and types pairs of name and text into it.
func (b *browser) fill(option string, typed ...string) {
	b.t.Helper()
	b.click(`[data-option="` + option + `"] summary`)
	for i := 0; i < len(typed); i += 2 {
		b.click(`.option[open] [name="` + typed[i] + `"]`)
		b.keys(typed[i+1])
	}
}

func (b *browser) confirm() { b.t.Helper(); b.press(`.option[open] button`) }

var axeSource = sync.OnceValues(func() ([]byte, error) { return os.ReadFile("../../../.cache/console/node_modules/axe-core/axe.min.js") })

// findings returns what axe-core objects to on the page.
func (b *browser) findings() []string {
	b.t.Helper()
	axe, err := axeSource()
	if err != nil {
		b.t.Fatalf("run .ci/install.d/console.sh: %v", err)
	}
	if !evaluate[bool](b, `"axe" in window`) {
		evaluate[bool](b, string(axe)+"\n;true")
	}
	return evaluate[[]string](b, `axe.run({preload: false, resultTypes: ["violations"]}).then((r) =>
		r.violations.map((v) => v.impact + " " + v.id + " " + v.nodes[0].target + " " + v.nodes[0].failureSummary))`)
}

// audit fails on any finding, and on a page that is wider than its window.
func (b *browser) audit(what string) {
	b.t.Helper()
	for _, finding := range b.findings() {
		b.t.Errorf("%s: %s", what, finding)
	}
	equal(b.t, what+": overflow", evaluate[int](b, `document.documentElement.scrollWidth - document.documentElement.clientWidth`), 0)
}
