package main

// prefetchFields requests the cache line at each of eight byte offsets from base.
func prefetchFields(m machine) {
	m.beginFunction("prefetchVector", "base, offsets *byte")
	base, offsets := pointer(m, "base"), pointer(m, "offsets")
	for i := range 8 {
		m.prefetch(index(m, base, offsets.Offset(4*i)))
	}
	m.endFunction()
}
