package jsondecode

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/sinew/sinew/internal/testutil/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type part struct {
	Name  string             `json:"name"`
	Index *int               `json:"index"`
	Shown bool               `json:"shown"`
	Scale *[3]float32        `json:"scale"`
	Sizes map[string]float64 `json:"sizes"`
}

type document struct {
	Parts []part `json:"parts"`
	Text  []byte `json:"text"`
}

func reserveUnlimited(_, _ int64) error { return nil }

func TestReadsWhatEncodingJSONWrites(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		expected := rapid.Make[[]part]().Draw(t, "parts")
		for _, p := range expected {
			if p.Index != nil {
				*p.Index %= 1 << 31
			}
		}
		extras := rapid.Make[map[string][]struct {
			A *bool
			B float64
			C []string
		}]().Draw(t, "extras")
		text, err := json.MarshalIndent(map[string]any{"extras": extras, "parts": expected}, "", rapid.SampledFrom([]string{"", "\t", " \r"}).Draw(t, "indent"))
		if err != nil {
			t.Fatal(err)
		}
		var got document
		if err := Unmarshal(text, &got, reserveUnlimited); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(expected, got.Parts, cmpopts.EquateEmpty()); diff != "" {
			t.Fatal(diff)
		}
	})
}

func TestErrorsIncludePathAndPosition(t *testing.T) {
	for text, expected := range map[string]string{
		"{\"parts\": [{},\n  {\"index\": true}]}":  "parts[1].index: JSON line 2, column 13: expected a number, but found `true`",
		`{"parts":[{"index":1.5}]}`:                "1.5 is not an integer",
		`{"parts":[{"index":1e30}]}`:               "1e30 is not an integer",
		`{"parts":[{"scale":[1,NaN,1]}]}`:          "parts[0].scale: JSON line 1, column 23: expected a number, but found `NaN`",
		`{"parts":[{"scale":[1,2,3,4]}]}`:          "the length is 4, expected 3",
		`{"parts":[{"sizes":{"a":"b"}}]}`:          `parts[0].sizes["a"]: `,
		`{"parts":[{"shown":1}]}`:                  "expected true or false",
		`{"parts":[{},]}`:                          "parts[1]: JSON line 1, column 14: expected `{`, but found `]`",
		`{"parts":[{"name":"a\qb"}]}`:              "escape",
		`{"parts":[{"name":"a`:                     "truncated",
		`{} {}`:                                    "more text follows",
		`{"extras":` + strings.Repeat("[", 100000): "nested more than 1000 deep",
	} {
		if err := Unmarshal([]byte(text), new(document), reserveUnlimited); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%.40s: got %v, expected %q", text, err, expected)
		}
	}
}

func TestReserveMemoryErrorStopsDecoding(t *testing.T) {
	errLimit := errors.New("too much")
	var doc document
	err := Unmarshal([]byte(`{"parts":[`+strings.Repeat("{},", 9999)+`{}]}`), &doc, func(count, _ int64) error {
		if count > 100 {
			return errLimit
		}
		return nil
	})
	if !errors.Is(err, errLimit) || cap(doc.Parts) > 200 {
		t.Errorf("the error is %v and the capacity %d, expected the limit's error and at most 200", err, cap(doc.Parts))
	}
}

// FuzzValidity checks that the scanner accepts the same inputs as encoding/json.
func FuzzValidity(f *testing.F) {
	for _, value := range []string{
		`[0,-0.5,1e+2,2E-3]`, `01`, `1.`, `-`, `.5`, `1e`, `+1`, `tru`, `nul`, `[1,]`, `{"a":1,}`, `{"a" 1}`, `{1:1}`, "\x00", "\v1",
		`"\u00e9\\\" long enough for words"`, "\"a\tb\"", `"\u12"`, "\"\xff\xa2\xdc\x80 long enough for words\"", `"\`,
	} {
		f.Add(`{"extras":` + value + `}`)
	}
	f.Add(`{"text":"a\/b","parts":[{"name":"a","index":1,"shown":true,"scale":[1,2,3],"sizes":{"a":1}}]}`)
	f.Fuzz(func(t *testing.T, text string) {
		valid := json.Valid([]byte(text))
		if err := Unmarshal([]byte(text), new(document), reserveUnlimited); err == nil && !valid {
			t.Errorf("%q was accepted", text)
		}
		if err := Unmarshal([]byte(`{"extras":`+text+`}`), new(struct{}), reserveUnlimited); err != nil && valid && len(text) < maxDepth {
			t.Errorf("%q gave %v", text, err)
		}
	})
}

// FuzzUnquote checks that a string with an escape has the value that encoding/json gives it.
func FuzzUnquote(f *testing.F) {
	for _, text := range []string{
		`\"\\\b\f\n\r\t`, `\u00e9\u20AC\u0000`, `\ud83d\ude00`, `\ud83d`, `\ud83dx\ude00`, `\ude00\ud83d\ude00`, `\ud83d\u0041`, `\ud83d\n`,
		`\u12`, `\u+123`, `\u1_23`, `\x41`, `\'`, "\xff\xa2é", "a\tb",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var expected string
		quoted := []byte(`"\/` + text + `"`)
		expectedErr := json.Unmarshal(quoted, &expected)
		s := scanner{data: quoted}
		actual := string(s.readString())
		if isValid := s.err == nil && len(bytes.TrimLeft(quoted[s.offset:], " \t\r\n")) == 0; isValid != (expectedErr == nil) || isValid && actual != expected {
			t.Errorf("%s gives %q and %v, expected %q and %v", quoted, actual, s.err, expected, expectedErr)
		}
	})
}
