import pytest
import torch
from llvmlite import binding

from diglot.core.neural import int8, int8_code
from diglot.core.neural.int8 import Int8Layer

WAYS = pytest.mark.parametrize("way", int8.available(), ids=lambda way: way.capability or "plain")


def hard_rows(count, width):
    """Even rows of one sign make the largest sums, and spikes the largest pairs of products."""
    rows = torch.randn(count, width, generator=torch.Generator().manual_seed(count))
    rows[0], rows[1], rows[2], rows[3] = 1, -1, 0, 0
    rows[3, :2], rows[4, width // 2] = 5, 300
    return rows


def rounded(rows, largest, longest):
    padded = torch.nn.functional.pad(rows, (0, -rows.shape[1] % 128))
    runs = padded.view(len(rows), -1, 32, 2, 2).square().sum((2, 4)).flatten(1).sqrt()
    scales = torch.maximum(rows.abs().amax(1) / largest, runs.amax(1) / longest).clamp(min=1e-14)
    return (rows / scales[:, None]).round().double() * scales[:, None]


@WAYS
@pytest.mark.parametrize(("count", "inputs", "outputs"), [(5, 3, 7), (12, 128, 64), (13, 300, 70)])
def test_the_product_is_that_of_the_rounded_numbers(way, count, inputs, outputs):
    states, weight, bias = (
        hard_rows(count, inputs),
        hard_rows(outputs, inputs),
        torch.arange(outputs) / 9,
    )
    expected = rounded(states, 127, 196) @ rounded(weight, 64, 159).T + bias
    layer = Int8Layer(weight, bias, way)
    torch.testing.assert_close(layer(states), expected.float(), rtol=1e-5, atol=1e-4)
    assert layer(states).equal(Int8Layer(weight, bias, int8_code.PLAIN)(states))
    assert layer(states[None, 4:5])[0].equal(layer(states)[4:5])


@WAYS
def test_gelu_is_close_to_the_exact_one(way):
    values = torch.cat([torch.linspace(-8, 8, 1000), torch.tensor([-1e4, 100])])
    result = Int8Layer(torch.zeros(len(values), 1), values, way)(torch.ones(1, 1), gelu=True)
    torch.testing.assert_close(result[0], torch.nn.functional.gelu(values), rtol=1e-5, atol=3e-4)


@pytest.mark.parametrize("way", int8_code.INSTRUCTIONS, ids=lambda way: way.capability)
def test_the_code_for_other_processors_compiles(way):
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    triple = "x86_64-linux-gnu" if way.intrinsic.startswith("x86") else "aarch64-linux-gnu"
    machine = binding.Target.from_triple(triple).create_target_machine(features=way.features)
    assembly = machine.emit_assembly(binding.parse_assembly(str(int8_code.generate(way))))
    assert sum(map(assembly.count, ("vpdpbusd", "vpmaddubsw", "sdot"))) == 6 * way.vectors


def test_states_of_another_width_are_refused():
    with pytest.raises(ValueError, match="4 inputs"):
        Int8Layer(torch.ones(2, 4), None)(torch.ones(3, 200))
