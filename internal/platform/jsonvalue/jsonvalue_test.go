package jsonvalue

import "testing"

func TestDecodeIsIndependentOfEarlierCalls(t *testing.T) {
	cases := map[string]string{
		`12`: `12`, `3.50`: `3.50`, " {\"a\": [1e400]}\r\n": `{"a":[1e400]}`, `"x"`: `"x"`, `null`: `null`,
		``: "", "\n": "", `1 2`: "", `{}x`: "", `{"a":`: "", `"open`: "", `[]]`: "", `tru`: "",
	}
	for earlier := range cases {
		for text, want := range cases {
			_, _ = Decode([]byte(earlier))
			value, err := Decode([]byte(text))
			if (err != nil) != (want == "") || err == nil && string(Must(value)) != want {
				t.Errorf("after %q, %q gave %v, %v; want %q", earlier, text, value, err, want)
			}
		}
	}
}
