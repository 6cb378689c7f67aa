package main

import (
	"io"
	"strings"
	"testing"
)

func TestConvert(t *testing.T) {
	const results = `cpu: some
BenchmarkSkin/avx2/Fox-2   	  516	 693285 ns/op	 0.3914 ns/vertex	 0 B/op
BenchmarkSkin/go/Fox-2     	   16	9693285 ns/op	 7.25 ns/vertex	 1234.4 extra
BenchmarkSpawn   	   15	24769582 ns/op	 3 allocs/op
BenchmarkPose/Fox/kernel=avx2-2	  10	 1 ns/op	 9 0:sample	 2 1:walk
BenchmarkPose/Fox/kernel=go-2	  10	 1 ns/op	 30 0:sample	 5 1:walk
BenchmarkPasses/a_thin-walled_ball-2	  10	 1 ns/op	 1 00:opaque	 2 01:present
BenchmarkPasses/16777216_marbles-2	  10	 1 ns/op	 3 00:opaque	 4 01:back_faces	 5 02:glass	 6 03:present
BenchmarkLoad/A_Fox.glb/points=100000-2	  10	 7 00:ms
BenchmarkLoad/A_Fox.glb/points=4000000-2	  10	 8 00:ms	 104 B/point
`
	const expected = `
| Skin | ns/vertex | extra |
|---|---|---|
| avx2/Fox | 0.391 |  |
| go/Fox | 7.25 | 1234 |

| Spawn | ms |
|---|---|
|  | 24.8 |

| Pose | avx2: sample | avx2: walk | go: sample | go: walk |
|---|---|---|---|---|
| Fox | 9 | 2 | 30 | 5 |

| Passes | opaque | back faces | glass | present |
|---|---|---|---|---|
| a thin-walled ball | 1 |  |  | 2 |
| 16,777,216 marbles | 3 | 4 | 5 | 6 |

| Load | 100,000: ms | 4,000,000: ms | 4,000,000: B/point |
|---|---|---|---|
| A_Fox.glb | 7 | 8 | 104 |
`
	var got strings.Builder
	if err := convert(&got, io.Discard, strings.NewReader(results+"PASS\n")); err != nil || got.String() != expected {
		t.Errorf("the error is %v and the tables are%s\nexpected%s", err, got.String(), expected)
	}
	if err := convert(io.Discard, io.Discard, strings.NewReader(results+"FAIL\n")); err == nil {
		t.Error("convert accepted a failed run, expected an error")
	}
}
