// One entry for each of interceptedFunctions. ENTER puts its index where trampoline expects it.
#define ENTRY(name, index) \
	TEXT name(SB), NOSPLIT|NOFRAME, $0; ENTER(index); JMP trampoline<>(SB); \
	DATA ·trampolines+(8*index)(SB)/8, $name(SB)

ENTRY(entry0<>, 0)
ENTRY(entry1<>, 1)
ENTRY(entry2<>, 2)
ENTRY(entry3<>, 3)
ENTRY(entry4<>, 4)
ENTRY(entry5<>, 5)
ENTRY(entry6<>, 6)
ENTRY(entry7<>, 7)
ENTRY(entry8<>, 8)
ENTRY(entry9<>, 9)
ENTRY(entry10<>, 10)
ENTRY(entry11<>, 11)
ENTRY(entry12<>, 12)
GLOBL ·trampolines(SB), NOPTR|RODATA, $(8*const_interceptedFunctionCount)
