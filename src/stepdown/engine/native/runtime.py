"""The few routines, in LLVM IR, that generated code relies on.

A print routine either prints everything and gives true, or prints nothing and gives false, which
leaves the instruction to the stepper: the buffer is full, or the string runs into unusual memory.
Bytes for standard error follow the others in the same buffer, which then takes no more of those.
"""

from __future__ import annotations

from stepdown.engine.memory import READ
from stepdown.engine.native import abi
from stepdown.engine.native.text import Pen
from stepdown.isa.effects import PrintKind


def dispatcher(target: abi.Target) -> str:
    """`enter(base, pc, function)` is what Python calls. It runs functions until one gives a reason."""
    look_up = Pen()
    found = look_up.look_up(target, "%next")
    newline = "\n"
    return f"""
define i64 @enter(ptr %base, i64 %first, ptr %first_function) nounwind {{
start:
  %stack = call ptr @llvm.stacksave()
  %limit = getelementptr i8, ptr %stack, i64 {-abi.STACK_BYTES}
  %limit_place = getelementptr i8, ptr %base, i64 {abi.STACK_LIMIT}
  store ptr %limit, ptr %limit_place
  %budget_place = getelementptr i8, ptr %base, i64 {abi.BUDGET}
  br label %run
run:
  %pc = phi i64 [%first, %start], [%next, %find]
  %function = phi ptr [%first_function, %start], [{found}, %find]
  %budget = load i64, ptr %budget_place
  %result = call {abi.CONVENTION} {abi.RESULT} %function(ptr %base, i64 %pc, i64 %budget)
  %next = extractvalue {abi.RESULT} %result, 0
  %left = extractvalue {abi.RESULT} %result, 1
  store i64 %left, ptr %budget_place
  %has_reason = icmp uge i64 %next, {1 << abi.REASON_SHIFT}
  br i1 %has_reason, label %leave, label %find
find:
  {newline.join(look_up.lines)}
  %is_missing = icmp eq ptr {found}, null
  br i1 %is_missing, label %missing, label %run
missing:
  %code = or i64 %next, {abi.exit_code(abi.NO_CODE, 0, 0)}
  ret i64 %code
leave:
  ret i64 %next
}}"""


NO_CODE_FUNCTION = f"""
define internal {abi.CONVENTION} {abi.RESULT} @no_code(ptr %base, i64 %pc, i64 %budget) nounwind {{
  %code = or i64 %pc, {abi.exit_code(abi.NO_CODE, 0, 0)}
  %half = insertvalue {abi.RESULT} poison, i64 %code, 0
  %result = insertvalue {abi.RESULT} %half, i64 %budget, 1
  ret {abi.RESULT} %result
}}"""


def print_routine(kind: PrintKind, target: abi.Target) -> str:
    """`print_KIND(base, value)`. Each body ends at `done` with `%end` bytes in the buffer, or at `fail`."""
    is_error = kind == "error_buffer"
    body = {"byte": _BYTE, "decimal": _DECIMAL}.get(kind) or _from_memory(target, kind != "string")
    return f"""
define internal i1 @print_{kind}(ptr %base, i64 %value) nounwind {"alwaysinline " * (kind == "byte")}{{
start:
  %buffer = getelementptr i8, ptr %base, i64 {target.plan.output}
  %used_place = getelementptr i8, ptr %base, i64 {abi.ERRORS_END if is_error else abi.OUTPUT_USED}
  %room_place = getelementptr i8, ptr %base, i64 {abi.ERRORS_ROOM if is_error else abi.OUTPUT_ROOM}
  {_AFTER_OUTPUT if is_error else "%used = load i64, ptr %used_place"}
  %room = load i64, ptr %room_place
  {body}
done:
  store i64 %end, ptr %used_place
  ret i1 true
fail:
  ret i1 false
}}"""


_AFTER_OUTPUT = f"""
  %output_room_place = getelementptr i8, ptr %base, i64 {abi.OUTPUT_ROOM}
  store i64 0, ptr %output_room_place
  %output_place = getelementptr i8, ptr %base, i64 {abi.OUTPUT_USED}
  %output = load i64, ptr %output_place
  %errors = load i64, ptr %used_place
  %used = call i64 @llvm.umax(i64 %output, i64 %errors)"""

_BYTE = f"""
  %fits = icmp ult i64 %used, %room
  br i1 %fits, label %put, label %fail, {abi.LIKELY}
put:
  %byte = trunc i64 %value to i8
  %place = getelementptr i8, ptr %buffer, i64 %used
  store i8 %byte, ptr %place
  %end = add i64 %used, 1
  br label %done"""

# Digits are made from the right into a scratch buffer, which is then copied whole.
_DECIMAL = f"""
  %scratch = alloca [64 x i8]
  %most = add i64 %used, 32
  %fits = icmp ule i64 %most, %room
  %size = call i64 @llvm.abs(i64 %value, i1 false)
  br i1 %fits, label %digit, label %fail, {abi.LIKELY}
digit:
  %rest = phi i64 [%size, %start], [%tens, %digit]
  %after = phi i64 [32, %start], [%at, %digit]
  %tens = udiv i64 %rest, 10
  %units = urem i64 %rest, 10
  %code = add i64 %units, 48
  %byte = trunc i64 %code to i8
  %at = sub i64 %after, 1
  %place = getelementptr i8, ptr %scratch, i64 %at
  store i8 %byte, ptr %place
  %more = icmp ne i64 %tens, 0
  br i1 %more, label %digit, label %copy
copy:
  %minus = getelementptr i8, ptr %place, i64 -1
  store i8 45, ptr %minus
  %back = ashr i64 %value, 63
  %first = add i64 %at, %back
  %length = sub i64 32, %first
  br label %put
put:
  %from = phi i64 [%first, %copy], [%onward, %put]
  %to = phi i64 [%used, %copy], [%end, %put]
  %source = getelementptr i8, ptr %scratch, i64 %from
  %moved = load i8, ptr %source
  %destination = getelementptr i8, ptr %buffer, i64 %to
  store i8 %moved, ptr %destination
  %onward = add i64 %from, 1
  %end = add i64 %to, 1
  %again = icmp ult i64 %onward, 32
  br i1 %again, label %put, label %done"""


def _from_memory(target: abi.Target, is_counted: bool) -> str:
    """The low byte of each unit: so many of them, or up to one that is zero."""
    architecture = target.architecture
    unit = architecture.unit_bytes
    low_byte = 0 if target.byte_order == "little" else unit - 1
    return f"""
  %flags = getelementptr i8, ptr %base, i64 {target.plan.flags}
  %first = and i64 %value, {0xFFFFFFFF}
  %count = lshr i64 %value, 32
  %last_end = add i64 %used, %count
  br label %next
next:
  %address = phi i64 [%first, %start], [%onward, %put]
  %end = phi i64 [%used, %start], [%longer, %put]
  %is_all = icmp eq i64 %end, %last_end
  br i1 {"%is_all" if is_counted else "false"}, label %done, label %look
look:
  %page = lshr i64 %address, {architecture.page_bits}
  %flag_place = getelementptr i8, ptr %flags, i64 %page
  %flag = load i8, ptr %flag_place
  %bit = and i8 %flag, {READ}
  %is_readable = icmp ne i8 %bit, 0
  %fits = icmp ult i64 %end, %room
  %may = and i1 %is_readable, %fits
  br i1 %may, label %read, label %fail, {abi.LIKELY}
read:
  %source = getelementptr i{8 * unit}, ptr %base, i64 %address
  %unit = load i{8 * unit}, ptr %source
  %is_zero = icmp eq i{8 * unit} %unit, 0
  br i1 {"false" if is_counted else "%is_zero"}, label %done, label %put
put:
  %low = getelementptr i8, ptr %source, i64 {low_byte}
  %byte = load i8, ptr %low
  %place = getelementptr i8, ptr %buffer, i64 %end
  store i8 %byte, ptr %place
  %onward = add i64 %address, 1
  %longer = add i64 %end, 1
  br label %next"""
