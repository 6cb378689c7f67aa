package main

import (
	"flag"
	"log"

	"github.com/mmcloughlin/avo/build"
)

func main() {
	arm64Path := flag.String("arm64", "", "write the arm64 kernels, instead of the amd64 ones, to this `path` plus .s and .go")
	wasmPath := flag.String("wasm", "", "write the WebAssembly kernels, instead of the amd64 ones, to this `path` plus .s and .go")
	flag.Parse()
	var err error
	switch {
	case *arm64Path != "":
		m := neon{&listing{dialect: arm64Dialect}}
		skinning(m, "NEON")
		m.fence()
		posing(m)
		err = m.save(*arm64Path)
	case *wasmPath != "":
		m := wasm{&listing{dialect: wasmDialect}}
		skinning(m, "SIMD128")
		posing(m)
		err = m.save(*wasmPath)
	default:
		generateAMD64()
	}
	if err != nil {
		log.Fatal(err)
	}
}

func generateAMD64() {
	skinning(avx2, "AVX2")
	skinning(avx512, "AVX512")
	avx2.fence()
	// Posing is bound by latency, and gains nothing from wider vectors.
	posing(avx2)
	build.Generate()
}

func skinning(m machine, suffix string) {
	skin(m, "skin"+suffix, m.store, transform)
	if m.hasCacheControl() {
		skin(m, "stream"+suffix, m.stream, transform)
	}
	skin(m, "skinNormals"+suffix, m.store, transformNormal)
	if m.hasCacheControl() {
		skin(m, "streamNormals"+suffix, m.stream, transformNormal)
	}
	morph(m, "morph"+suffix)
}

// posing needs a machine of at most eight lanes. Each architecture has one, so the names are the same on all.
func posing(m machine) {
	lerp(m)
	mix(m)
	add(m)
	if m.hasCacheControl() {
		prefetchFields(m)
	}
	emitStages(m, "composeVector", "affines, locals *byte, groups int", compose)
	emitStages(m, "chainVector", "world, affines, links *byte, linkCount int", chain)
	emitStages(m, "encloseVector", "corners, world, boxes *byte, boxCount int", enclose)
	// A call takes as long as several matrix products, so a whole pose is one.
	emitStages(m, "poseVector", "palette, world, corners, affines, locals, links, inverseBinds, joints, boxes *byte, groups, linkCount, jointCount, boxCount int",
		compose, chain, bind, enclose)
}

// emitStages writes a function that runs stages in order. Each loads the parameters that it needs by name.
func emitStages(m machine, name, parameters string, stages ...func(machine)) {
	m.beginFunction(name, parameters)
	for _, stage := range stages {
		stage(m)
		m.releaseRegisters()
	}
	m.endFunction()
}
