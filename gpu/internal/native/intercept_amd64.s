#include "go_asm.h"
#include "textflag.h"

// The frame starts with the six words in which Windows passes arguments.
#define ARGS 48
#define INDEX 96
#define FRAME 104

#ifdef GOOS_windows
#define ARG0 CX
#define ARG1 DX
#define ARG2 R8
#define ARG3 R9
#define ARG4 R10
#define ARG5 R11
#else
#define ARG0 DI
#define ARG1 SI
#define ARG2 DX
#define ARG3 CX
#define ARG4 R8
#define ARG5 R9
#endif

// AX is the function's index in interceptedFunctions.
TEXT trampoline<>(SB), NOSPLIT|NOFRAME, $0
	SUBQ $FRAME, SP

#ifdef GOOS_windows
	MOVQ (FRAME+8+32)(SP), ARG4
	MOVQ (FRAME+8+40)(SP), ARG5
	MOVQ ARG4, 32(SP)
	MOVQ ARG5, 40(SP)
#endif

	MOVQ  ARG0, (ARGS+0)(SP)
	MOVQ  ARG1, (ARGS+8)(SP)
	MOVQ  ARG2, (ARGS+16)(SP)
	MOVQ  ARG3, (ARGS+24)(SP)
	MOVQ  ARG4, (ARGS+32)(SP)
	MOVQ  ARG5, (ARGS+40)(SP)
	MOVQ  AX, INDEX(SP)
	LEAQ  ·interception(SB), R10
	MOVQ  trampolineState_real(R10)(AX*8), R11
	MOVL  $const_vkNotCalled, AX
	CMPQ  trampolineState_failedDevices(R10), $0
	JNE   callGo
	CALL  R11
	TESTL AX, AX
	JGE   done

callGo:
	MOVQ INDEX(SP), ARG0
	MOVL AX, ARG1
	LEAQ ARGS(SP), ARG2
	LEAQ ·interception(SB), R10
	MOVQ trampolineState_callback(R10), R11
	CALL R11

done:
	ADDQ $FRAME, SP
	RET

#define ENTER(index) MOVL $index, AX
#include "intercept_entries.h"
