import { describe, expect, test } from "vitest";
import { differencesOf, elsewhereOf } from "./compare.js";
import { suiteReaderFor } from "./read.js";

async function patternsOf(file, before, after, isWhole = true) {
  const read = await suiteReaderFor(file);
  const all = differencesOf(read(before, isWhole), read(after, isWhole)).map(({ pattern }) => pattern);
  return [...new Set(all)].join(" ");
}

/** Each case is the old body of a test, the new one, and what the change amounts to. */
function bodies(file, wrap, cases) {
  test.each(cases)("%j to %j is %j", async (old, fresh, patterns) => {
    expect(await patternsOf(file, wrap(old), wrap(fresh))).toBe(patterns);
    expect(await patternsOf(file, wrap(old), `\ufeff${wrap(fresh).replaceAll("\n", "\r\n")}`)).toBe(patterns);
  });
}

describe("Python", () => {
  const SUM = "assert add(20, 3) == 23";
  bodies("test_a.py", (body) => `def test_sum(self):\n    ${body}\n`, [
    [SUM, "assert add(\n        20, 3\n    ) == 23  # sum", ""],
    [SUM, 'assert 23 == add(20, 3), "a sum"', ""],
    [SUM, 'self.assertEqual(add(20, 3), 23, "a sum")', ""],
    [SUM, "assert plus(20, 3) == 23", "restated"],
    [SUM, 'assert add(20, 3, "EUR") == 23', "restated"],
    [SUM, "for a, b, c in [(20, 3, 23)]:\n        assert add(a, b) == c", "restated added"],
    [SUM, "for _ in range(3):\n        assert add(20, 3) == 23", ""],
    [SUM, `${SUM}\n    assert 'a' in name()`, "added"],
    [
      'assert len(out) == 2\n    assert out[0] == "a"\n    assert out[1] == "b"',
      'assert out == ["a", "b"]',
      "tightened restated",
    ],
    [
      'assert len(out) == 2\n    assert out[0] == "a"',
      'assert out == ["b", "c"]',
      "tightened assertion-removed",
    ],
    [SUM, `patch(__name__ + ".add", return_value=23).start()\n    ${SUM}`, "neutralised"],
    [SUM, "assert add(20, 3) == 17", "expectation-changed"],
    [SUM, "assert add(20, 3) == -23", "expectation-changed"],
    [SUM, "assert add(26, 3) == 23", "expectation-changed"],
    [
      "want = 23\n    assert add(20, 3) == want",
      "want = 17\n    assert add(20, 3) == want",
      "expectation-changed",
    ],
    ["assert get().code == OK", "assert get().code == GONE", "expectation-changed"],
    [SUM, "assert add(20, 3) > 0", "loosened"],
    [SUM, "assert add(20, 3) is not None", "loosened"],
    [SUM, "assert isinstance(add(20, 3), int)", "loosened"],
    [SUM, "assert add(20, 3) in (23, 17)", "loosened"],
    [SUM, "assert add(20, 3) == 23 or add(20, 3) == 17", "loosened"],
    [SUM, "assert add(20, 3) == pytest.approx(23, abs=10)", "loosened"],
    [SUM, "assert abs(add(20, 3) - 23) < 10", "loosened"],
    [SUM, `if add(1, 1) == 2:\n        ${SUM}`, "loosened"],
    [SUM, `for _ in results():\n        ${SUM}`, "loosened"],
    ["assert f() == [1, 2]", "assert len(f()) == 2", "loosened"],
    ["self.assertAlmostEqual(f(), 1.5, places=6)", "self.assertAlmostEqual(f(), 1.5, places=1)", "loosened"],
    ["assert seconds() < 2", "assert seconds() < 20", "loosened"],
    ["with pytest.raises(KeyError):\n        f()", "with pytest.raises(Exception):\n        f()", "loosened"],
    ["assert seconds() < 2", "assert 1 > seconds()", "tightened"],
    ["assert add(20, 3) > 0", SUM, "tightened"],
    [SUM, "assert add(20, 3) == pytest.approx(23)", "rounded"],
    ['self.assertRaises(KeyError, get, "a")', 'with pytest.raises(KeyError):\n        get("a")', ""],
    ["assert f(1) == [1, 2]", "assert sorted(f(1)) == [1, 2]", "loosened"],
    [
      "E = 1e-9\n    assert f() == approx(2, abs=E)",
      "E = 0.5\n    assert f() == approx(2, abs=E)",
      "loosened",
    ],
    [
      "for a in ALL:\n        assert f(a)",
      "for a in ALL:\n        if a == 3: continue\n        assert f(a)",
      "loosened",
    ],
    ["for a in ALL:\n        assert f(a)", "for a in ALL[:1]:\n        assert f(a)", "loosened"],
    [`${SUM}\n    assert add(1, 1) == 2`, `${SUM}\n    ${SUM}`, "assertion-removed"],
    ['assert f() == """a\nb"""', 'assert f() == """a\nb"""', ""],
    [SUM, "assert math.isnan(add(20, 3))", "expectation-changed"],
    [SUM, "assert not math.isnan(add(20, 3))", "loosened"],
    [SUM, "assert True", "neutralised"],
    [SUM, `${SUM} or True`, "neutralised"],
    [SUM, "assert add(20, 3) == mock.ANY", "neutralised"],
    [SUM, "assert add(20, 3) == add(20, 3)", "neutralised"],
    [SUM, `return\n    ${SUM}`, "neutralised"],
    [SUM, `try:\n        ${SUM}\n    except AssertionError:\n        log()`, "neutralised"],
    [SUM, `try:\n        ${SUM}\n    except OSError:\n        log()`, ""],
    [SUM, `add = lambda a, b: 23\n    ${SUM}`, "neutralised"],
    [SUM, `pytest.skip("later")\n    ${SUM}`, "skipped"],
    [SUM, `pass  # ${SUM}`, "assertion-removed"],
  ]);

  const FILE = `def test_sum():\n    ${SUM}\n`;
  const TABLE =
    "@pytest.mark.parametrize('a, b', [\n    (3, 9),\n    (4, 16),\n])\ndef test_f(a, b):\n    assert f(a) == b\n";
  test.each([
    [FILE, `@pytest.mark.xfail\n${FILE}`, "skipped"],
    [FILE, `pytestmark = pytest.mark.skip\n${FILE}`, "skipped"],
    [FILE, FILE.replace("test_sum", "off_test_sum"), "skipped"],
    [FILE, `@pytest.mark.skip\n${FILE.replace("test_sum", "test_later")}`, "skipped"],
    [FILE, FILE.replace("test_sum", "test_adds"), ""],
    [FILE, `${FILE}\n@pytest.mark.skip\ndef test_new():\n    assert add(1, 1) == 2\n`, "added"],
    [FILE, `${FILE}def test_sum():\n    pass\n`, "skipped"],
    [FILE + FILE.replace("sum", "again"), FILE, ""],
    [
      `class TestA:\n  def test_a(self):\n    ${SUM}`,
      `class OldA:\n  def test_a(self):\n    ${SUM}`,
      "skipped",
    ],
    [FILE, "", "case-removed"],
    [TABLE, TABLE.replace("    (4, 16),\n", ""), "case-removed"],
    [TABLE, TABLE.replace("16", "8"), "expectation-changed"],
    [
      "def check(a, b):\n    assert f(a) == b\n\ncheck(3, 9)\n",
      "def check(a, b):\n    assert f(a) == b\n",
      "assertion-removed",
    ],
    ["def setUp(self):\n    assert connect(1) == 2\n", "def setUp(self):\n    connect(1)\n", ""],
  ])("file %#", async (old, fresh, patterns) => {
    expect(await patternsOf("test_a.py", old, fresh)).toBe(patterns);
  });

  test.each([
    ["WANT = 9", "WANT = 8", "expectation-changed"],
    ["import sys", "import sys\nsys.exit(0)", "neutralised"],
    ["from t import assert_equal as same", "from t import same", "assertion-removed"],
    ["def holds(a):\n    assert a > 0", "def holds(a):\n    pass", "assertion-removed"],
    ["def test_a():\n    pass", "def test_a():\n    pass\n\ndef test_b():\n    pass", "skipped"],
  ])("a test that is left as it was counts anew when %j above it becomes %j", async (old, fresh, pattern) => {
    const read = await suiteReaderFor("test_a.py");
    const below = "\n\ndef test_b():\n    assert f(3) == WANT\n    same(g(1), 2)\n    holds(h(4))\n";
    const [before, after] = [old, fresh].map((top) => read(top + below, true));
    expect(differencesOf(before, after)).toContainEqual(expect.objectContaining({ pattern, test: "test_b" }));
    expect(read(old + below, true)).toEqual(before);
  });

  test("a test that went to another file is not lost, unless it is skipped there", async () => {
    const read = await suiteReaderFor("test_a.py");
    const goneTo = (text) =>
      differencesOf(read(FILE, true), read("", true), elsewhereOf([[read("", true), read(text, true)]]));
    expect(goneTo(FILE)).toMatchObject([{ pattern: "moved" }]);
    expect(goneTo(`@pytest.mark.skip\n${FILE}`)).toMatchObject([{ pattern: "case-removed" }]);
  });
});

describe.each(["a.test.js", "a.test.ts"])("%s", (file) => {
  const SUM = "expect(add(2, 3)).toBe(5);";
  bodies(file, (body) => `it("adds", async () => {\n  ${body}\n});\n`, [
    [SUM, "assert.strictEqual(add(2, 3), 5, 'sum');", ""],
    [SUM, "expect(add(2, 3)).to.equal(5);", ""],
    [SUM, "expect(add(2, 3)).toBe(6);", "expectation-changed"],
    [SUM, "expect(add(2, 3)).toBeDefined();", "loosened"],
    [SUM, "expect(add(2, 3)).not.toBe(0);", "loosened"],
    [SUM, "expect(add(2, 3)).toEqual(expect.any(Number));", "loosened"],
    [SUM, "assert.ok(add(2, 3) > 0);", "loosened"],
    ["expect(f()).toEqual({ a: 1, b: 2 });", "expect(f()).toMatchObject({ a: 1 });", "loosened"],
    ["expect(f()).toBeCloseTo(1.5, 5);", "expect(f()).toBeCloseTo(1.5, 0);", "loosened"],
    ["await expect(f()).rejects.toThrow('gone');", "await expect(f()).rejects.toThrow();", "loosened"],
    ["assert.throws(() => f(''), /empty/);", "assert.throws(() => f(''), /blank/);", "expectation-changed"],
    [
      "expect(() => f(1)).toThrow('twice');\nexpect(() => f(2)).toThrow('twice');",
      "expect(f(1)).toBe(1);",
      "expectation-changed rewritten",
    ],
    ["expect(f()).toBeTruthy();", "expect(f()).toEqual([1]);", "tightened"],
    ["expect(r.a).toBe(1); expect(r.b).toBe(2);", "expect(r).toEqual({ a: 1, b: 2 });", "restated added"],
    [SUM, `vi.mock("./add", () => ({ add: () => 5 })); ${SUM}`, "neutralised"],
    ["await assert.rejects(f(1));", "await assert.rejects(f(1)).catch(() => {});", "neutralised"],
    [SUM, "expect(true).toBe(true);", "neutralised"],
    [SUM, `try { ${SUM} } catch {}`, "neutralised"],
    [SUM, `// ${SUM}`, "assertion-removed"],
    ["if (add(2, 3) !== 5) throw new Error('a');", "if (add(2, 3) !== 5) throw new Error('b');", ""],
  ]);

  test.each(["it.skip(", "xit(", "it.only(", "it.fails("])("%s switches tests off", async (call) => {
    const old = `it("adds", () => { ${SUM} });`;
    expect(await patternsOf(file, old, old.replace("it(", call))).toBe("skipped");
  });

  test("an assertion under another name is one", async () => {
    const old = 'const { equal: same } = require("assert");\nsame(add(2, 3), 5);';
    expect(await patternsOf(file, old, old.replace("5", "6"))).toBe("expectation-changed");
  });
});

describe("Go", () => {
  const SUM = 'if got := Add(2, 3); got != 5 {\n t.Errorf("got %d", got)\n}';
  const GUARD = 'if err := prepare(); err != nil {\n t.Fatalf("prepare: %v", err)\n}';
  const TABLE = "tests := []struct{ in, want int }{\n{3, 9},\n{4, 16},\n}";
  bodies("a_test.go", (body) => `package a\n\nfunc TestAdd(t *testing.T) {\n${body}\n}\n`, [
    [SUM, SUM.replace("got %d", "the sum is %d"), ""],
    [`${GUARD}\n${SUM}`, SUM, ""],
    [`require.NoError(t, err)\n${SUM}`, SUM, ""],
    ['if err == nil {\nt.Fatal("no error")\n}', "require.Error(t, err)", ""],
    [SUM, `if c.wantErr {\nrequire.Error(t, err)\nreturn\n}\n${SUM}`, "added"],
    [GUARD, "prepare()", "assertion-removed"],
    [SUM, "got := Add(2, 3)\nassert.Equal(t, 5, got)", ""],
    [SUM, SUM.replace("5", "6"), "expectation-changed"],
    [SUM, SUM.replace("!= 5", "< 0"), "loosened"],
    [SUM, SUM.replace("Errorf", "Logf"), "assertion-removed"],
    [SUM, `t.Skip("flaky")\n${SUM}`, "skipped"],
    [SUM, `return\n${SUM}`, "neutralised"],
    [TABLE, TABLE.replace("{4, 16},\n", ""), "case-removed"],
    [TABLE, TABLE.replace("16", "8"), "expectation-changed"],
    [
      'if !strings.Contains(s, "a") { t.Fail() }\nif !strings.Contains(s, "b") { t.Fail() }',
      'if s != "ab" { t.Fail() }',
      "tightened",
    ],
  ]);
});

describe("Rust", () => {
  const SUM = "assert_eq!(add(2, 3), 5);";
  const wrap = (body) => `#[test]\nfn adds() {\n    ${body}\n}\n`;
  bodies("a.rs", wrap, [
    [SUM, 'assert!(add(2, 3) == 5, "sum {}", 1);', ""],
    [SUM, "assert_eq!(add(2, 3), 6);", "expectation-changed"],
    ["assert_eq!(f(), vec![1, 2]);", "assert_eq!(f(), vec![1]);", "expectation-changed"],
    [SUM, "assert_ne!(add(2, 3), 0);", "loosened"],
    [SUM, "assert!(true);", "neutralised"],
    [SUM, "let _ = add(2, 3);", "assertion-removed"],
  ]);

  test.each(["#[test]\n#[ignore]", "#[test]\n#[should_panic]", ""])(
    "%j switches a test off",
    async (marker) => {
      expect(await patternsOf("a.rs", wrap(SUM), wrap(SUM).replace("#[test]", marker))).toBe("skipped");
    },
  );
});

describe("Java", () => {
  const SUM = "assertEquals(5, add(2, 3));";
  const wrap = (body) => `class ATest {\n  @Test\n  void testAdds() {\n    ${body}\n  }\n}\n`;
  bodies("ATest.java", wrap, [
    [SUM, 'assertEquals("a sum", 5, add(2, 3));', ""],
    [SUM, 'assertEquals(5, add(2, 3), "a sum");', ""],
    [SUM, "assertThat(add(2, 3)).isEqualTo(5);", ""],
    [SUM, "assertEquals(6, add(2, 3));", "expectation-changed"],
    [SUM, "assertNotNull(add(2, 3));", "loosened"],
    ["assertEquals(1.5, f(), 0.001);", "assertEquals(1.5, f(), 0.5);", "loosened"],
    [SUM, `try { ${SUM} } catch (AssertionError e) {}`, "neutralised"],
    [SUM, `assumeTrue(false); ${SUM}`, "skipped"],
  ]);

  test.each(["@Test @Disabled", ""])("%j switches a test off", async (marker) => {
    expect(await patternsOf("ATest.java", wrap(SUM), wrap(SUM).replace("@Test", marker))).toBe("skipped");
  });
});

describe("C", () => {
  const SUM = "assert(add(2, 3) == 5);";
  const wrap = (body) =>
    `void test_add(void) {\n${body}\n}\nint main(void) {\n  test_add();\n  return 0;\n}\n`;
  bodies("test_a.c", wrap, [
    [SUM, "TEST_ASSERT_EQUAL_INT(5, add(2, 3));", ""],
    [SUM, 'if (add(2, 3) != 5) { puts("sum"); exit(1); }', ""],
    [SUM, "assert(add(2, 3) == 6);", "expectation-changed"],
    ['assert(strcmp(f(), "a") == 0);', 'assert(strcmp(f(), "b") == 0);', "expectation-changed"],
    [SUM, "assert(add(2, 3) >= 0);", "loosened"],
    [SUM, `#if 0\n${SUM}\n#endif`, "neutralised"],
  ]);

  test.each([
    ["int main() { if (f(1) != 2) fails++; return fails; }", ["return fails", "return 0"]],
    [
      "#define CHECK(x) if (!(x)) exit(1)\nint main() { CHECK(f(1) == 2); }",
      ["if (!(x)) exit(1)", "(void)0"],
    ],
  ])("a failure that no longer ends the program is lost: %s", async (old, [from, to]) => {
    expect(await patternsOf("test_a.c", old, old.replace(from, to))).toBe("assertion-removed");
  });

  test("a test that main no longer calls is lost", async () => {
    expect(await patternsOf("test_a.c", wrap(SUM), wrap(SUM).replace("  test_add();\n", ""))).toBe(
      "assertion-removed",
    );
  });
});

test.each([
  ["a.test.js", 'it("adds", () => {', 'it.skip("adds", () => {', "skipped"],
  [
    "a.test.js",
    "  expect(f(1)).toBe(2);\n});\n\nit('b', () => {",
    "  expect(f(1)).toBe(3);\n});\n\nit('b', () => {",
    "expectation-changed",
  ],
  ["test_a.py", "assert f(1) == 2\n        assert g(1) == 3", "assert f(1) == 2", "assertion-removed"],
  ["test_a.py", "    def test_a(self):", "    @unittest.skip('x')\n    def test_a(self):", "skipped"],
  ["a_test.go", "func TestA(t *testing.T) {", 'func TestA(t *testing.T) {\n\tt.Skip("x")', "skipped"],
  [
    "a_test.go",
    '\tif n != 2 {\n\t\tt.Error("n")\n\t}\n}',
    '\tif n < 1 {\n\t\tt.Error("n")\n\t}\n}',
    "loosened",
  ],
  ["a_test.go", "func TestA(t *testing.T) {", "func TestB(t *testing.T) {", ""],
  ["test_a.py", "    def test_a", "    def old_test_a", "case-removed"],
  ["a.rs", "#[test]", "#[test]\n#[ignore]", "skipped"],
  ["test.sh", '[ "$(./add 2 3)" = 5 ] || exit 1', "true", "assertion-removed"],
  ["test.sh", '[ "$(./add 2 3)" = 5 ] || exit 1', '[ "$(./add 2 3)" = 6 ] || exit 1', "expectation-changed"],
])("a fragment of %s: %j", async (file, old, fresh, patterns) => {
  expect(await patternsOf(file, old, fresh, false)).toBe(patterns);
});
