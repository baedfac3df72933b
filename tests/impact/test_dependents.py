"""Which files an edit concerns. Each `yes` file must be found, and no other."""

import json

import pytest

from methodpack.impact import holders, search

PRICE = "export function price(cents: number) {}\nexport function other() {}\n"


@pytest.fixture(autouse=True, params=["rare names", "common names"])
def _both_ways_to_pick_files(request, monkeypatch):
    if request.param == "common names":
        monkeypatch.setattr(search, "COMMON", 0)
        monkeypatch.setattr(holders, "MANY_WORDS", 0)
        monkeypatch.setattr(search, "FEW", 0)


def expected(files):
    return {path for path in files if "yes" in path}


def check(project, files, *edit):
    project.write(files)
    assert project.of_edit(*edit) == expected(files)


def test_typescript_imports_and_barrels(project):
    files = {
        "lib/price.ts": PRICE,
        "lib/index.ts": "export * from './price'\nexport * from '../circle'",
        "circle.ts": "export * from './lib'",
        "named.ts": "export { price as cost } from './lib'\nexport * as money from './lib/price.js'",
        "two-steps.ts": "import { price as p } from './lib'\nexport { p as fee }\nexport default p",
        "yes-direct.ts": "import { price } from './lib/price.js'\nprice(1)",
        "yes-barrel.tsx": "import { price as p } from './lib'\nconst a = <b>{p(1)}</b>",
        "yes-renamed.ts": "import { cost } from './named'\ncost(1)",
        "yes-steps.ts": "import { fee } from './two-steps'\nfee(1)",
        "yes-default.ts": "import anything from './two-steps'\nanything(1)",
        "yes-namespace.ts": "import * as lib from './circle'\nlib.price(1)",
        "yes-nested.ts": "import { money } from './named'\nconst { price } = money\nprice(1)",
        "yes-lazy.ts": "async function f() { const { price } = await import('./lib'); price(1) }",
        "yes.vue": "<p>{{ price(1) }}</p>"
        "<script generic='T extends A<B>'>import { price } from './lib'</script>",
        "yes-unused.ts": "import { price } from './lib'",
        "lib/deep/yes-dots.ts": "import { price } from '..'\nprice(1)",
        "other.ts": "import { other } from './lib' // price\nother('price').price",
        "other-namespace.ts": "import * as lib from './lib'\nconst price = lib.other()",
        "shadow.ts": "import * as lib from './lib'\nfunction f(lib) { lib.price(1) }",
        "namesake/price.ts": PRICE,
        "namesake/user.ts": "import { price } from './price'\nprice(1)",
        "external.ts": "import { price } from 'price'\nprice(1)",
        "node_modules/x/index.js": "import { price } from '../../lib'\nprice(1)",
    }
    check(project, files, "lib/price.ts", "cents: number", "cents: bigint")


def test_a_removal_breaks_the_barrel_that_names_it_and_then_its_users(project):
    files = {
        "price.ts": PRICE,
        "star.ts": "export * from './price'",
        "yes-star.ts": "import { price } from './star'",
        "yes-barrel.ts": "export { price, other } from './price'",
        "user.ts": "import { price } from './yes-barrel'\nprice(1)",
    }
    check(project, files, "price.ts", "function price", "function cost")
    assert project.of_edit("yes-barrel.ts", "price, ", "") == {"user.ts"}


def test_tsconfig_paths_and_workspace_packages(project):
    exports = {".": {"import": "./dist/esm/index.js"}, "./parts/*": "./dist/*.js"}
    files = {
        "packages/money/package.json": json.dumps({"name": "@shop/money", "exports": exports}),
        "packages/money/src/index.ts": "export * from './price'",
        "packages/money/src/price.ts": PRICE,
        "base.json": '\ufeff{"compilerOptions": {"paths": {"$/*": ["packages/*/src"],}}} // Shared.',
        "web/tsconfig.json": '{"extends": "../base"}',
        "web/yes-paths.ts": "import { price } from '$/money'\nprice(1)",
        "api/jsconfig.json": '{"compilerOptions": {"baseUrl": "../packages"}}',
        "api/yes-base.js": "import { price } from 'money/src/price'\nprice(1)",
        "api/no-alias.js": "import { price } from '$/money'\nprice(1)",
        "broken/tsconfig.json": '{"extends": "./tsconfig.json", "compilerOptions": {"paths": 3',
        "broken/yes-package.ts": "import { price } from '@shop/money'\nprice(1)",
        "yes-subpath.ts": "import { price } from '@shop/money/parts/price'\nprice(1)",
        "package.json": json.dumps({"imports": {"#price": "./packages/money/src/price.js"}}),
        "yes-imports.ts": "import { price } from '#price'\nprice(1)",
    }
    check(project, files, "packages/money/src/price.ts", "number", "bigint")
    assert project.of_file("packages/money/src/price.ts") == {*expected(files), "packages/money/src/index.ts"}


def test_commonjs(project):
    files = {
        "price.js": "function price(a) {}\nmodule.exports = { price, other() {} }",
        "all.js": "module.exports = require('./price')",
        "spread.js": "module.exports = { ...require('./price') }",
        "renamed.js": "exports.cost = require('./price').price",
        "yes-whole.js": "const money = require('./all')\nmoney.price(1)",
        "yes-part.cjs": "const { price: p } = require('./spread')\np(1)",
        "yes-inline.js": "require('./renamed').cost(1)",
        "yes-module.mjs": "import money from './price.js'\nmoney.price(1)",
        "yes-equals.ts": "import money = require('./price')\nmoney.price(1)",
        "other.js": "const money = require('./price')\nmoney.other()",
    }
    check(project, files, "price.js", "(a)", "(a, b)")


@pytest.mark.parametrize(
    "source",
    [
        "export default function price(a) {}",
        "export default (a) => 1",
        "const price = (a) => 1\nexport default price",
        "module.exports = function (a) {}",
    ],
)
def test_default_exports(project, source):
    files = {
        "price/index.js": source,
        "barrel.js": "export { default as cost } from './price'",
        "price/yes-dot.js": "import p from '.'\np(1)",
        "yes-required.js": "const anything = require('./price')\nanything(1)",
        "yes-barrel.js": "import { cost } from './barrel'\ncost(1)",
        "yes-lazy.js": "const Page = lazy(() => import('./price'))",
        "other.js": "import p from './other/price'\np(1)",
    }
    check(project, files, "price/index.js", "(a)", "(a, b)")


CART = {
    "cart.ts": "export class Cart {\n constructor(a: 1) {}\n add(b: 2) {}\n}",
    "shop.ts": "import { Cart } from './cart'\nexport interface Shop { carts(): Promise<Cart[]> }",
    "child.ts": "import { Cart } from './cart'\nexport class Child extends Cart {}",
}


def test_a_method_concerns_those_who_call_it_on_that_type(project):
    files = CART | {
        "yes-new.ts": "import { Child } from './child'\nconst c = new Child(1)\nc.add(2)",
        "yes-far.ts": "import { Shop } from './shop'\n"
        "async (s: Shop) => (await s.carts()).map(c => c.add(2))",
        "yes-override.ts": "import { Cart } from './cart'\nclass Big extends Cart { add(b: 2) {} }",
        "yes-field.ts": "import { Cart } from './cart'\n"
        "class A { constructor(private c: Cart) {} m() { this.c.add } }",
        "yes-typed.ts": "import type * as c from './child'\ntype F = (a: c.Child) => void\n"
        "const f: F = a => a.add(2)",
        "yes-by-name.js": "export const fill = cart => cart.add(2)",
        "set.ts": "import { Cart } from './cart'\nconst seen = new Set()\nseen.add(new Cart(1))",
        "namesake.ts": "class Cart { add() {} }\nconst cart = new Cart()\ncart.add()",
    }
    check(project, files, "cart.ts", "b: 2", "b: 3")


def test_a_constructor_concerns_those_who_construct(project):
    files = CART | {
        "yes-child.ts": "import { Child } from './child'\nnew Child(1)",
        "yes-super.ts": "import { Cart } from './cart'\n"
        "export class Own extends Cart { constructor() { super(1) } }",
        "own.ts": "import { Own } from './yes-super'\nnew Own()",
    }
    check(project, files, "cart.ts", "a: 1", "a: 3")


def test_the_fields_of_an_interface(project):
    files = {
        "order.tsx": "export interface Order { total: number }\nexport function Show(order: Order) {}",
        "yes-literal.ts": "import type { Order } from './order'\nconst all: Order[] = [{ total: 1 }]",
        "yes-argument.ts": "import { Show } from './order'\nShow({ total: 1 })",
        "yes-attribute.tsx": "import { Show } from './order'\n;<Show total={1} />",
        "yes-pattern.ts": "import type { Order } from './order'\nconst f = ({ total }: Order) => total",
        "yes-lookup.ts": "import type { Order } from './order'\ntype T = Order['total']",
        "other.ts": "const sum = { total: 1 }\nsum.total",
    }
    check(project, files, "order.tsx", "total: number", "total: string")
    assert project.of_edit("order.tsx", "{ total", "{ currency: string; total") == expected(files)
    assert project.of_edit("order.tsx", "{ total", "{ currency?: string; total") == set()


def test_a_new_result_spares_those_who_drop_it(project):
    files = {
        "price.ts": "export function price(a: () => void): void {}",
        "yes.ts": "import { price } from './price'\nconst a = price(f)",
        "drops.ts": "import { price } from './price'\nprice(f)",
    }
    check(project, files, "price.ts", "): void", "): number")
    assert project.of_edit("price.ts", "): void", "): Promise<void>") == {"yes.ts", "drops.ts"}
    assert project.of_edit("price.ts", "=> void", "=> number") == {"yes.ts", "drops.ts"}


def test_python_imports(project):
    files = {
        "pyproject.toml": "",
        "src/shop/__init__.py": "from .money import price\nfrom .money.prices import price as cost",
        "src/shop/money/__init__.py": "from .prices import *",
        "src/shop/money/prices.py": "def price(cents): pass\ndef other(): pass",
        "src/shop/money/yes_sibling.py": "from . import prices\nprices.price(1)",
        "src/shop/web/yes_relative.py": "from ..money.prices import (\n  price as p,\n)\np(1)",
        "tests/yes_package.py": "from shop import price\nprice(1)",
        "tests/yes_renamed.py": "import shop\nshop.cost(1)",
        "tests/yes_dotted.py": "import shop.money.prices\nshop.money.prices.price(1)",
        "tests/yes_local.py": "def f():\n  import shop.money as m\n  return f'{m.price(1)}'",
        "tests/yes_star.py": "from shop.money import *\nprice(1)",
        "tests/shadow.py": "from shop.money import *\ndef f(price): return price(1)",
        "tests/other.py": "from shop.money import prices\nprices.other(price=1)  # price",
        "scripts/prices.py": "def price(): pass",
        "scripts/namesake.py": "from prices import price\nprice()",
    }
    check(project, files, "src/shop/money/prices.py", "cents", "cents, tax")


def test_python_members(project):
    files = {
        "cart.py": "class Cart:\n  size: int\n  def add(self, a): pass\ndef make() -> 'Cart | None': pass",
        "yes_result.py": "import cart\nwith cart.make() as c:\n  c.add(1)",
        "yes_self.py": "from cart import Cart\nclass A:\n  def f(self, c: list[Cart]):\n    self.c = c\n"
        "  def g(self):\n    for each in self.c: each.add(1)",
        "yes_child.py": "from cart import Cart\nclass A(Cart):\n  def f(self): self.add(1)",
        "yes_fixture.py": "def test(cart): cart.add(1)",
        "factory.py": "from cart import make\nmake(size=1)",
        "keyword.py": "from cart import Cart\nseen = set()\nseen.add(Cart(size=1))",
    }
    check(project, files, "cart.py", "self, a", "self")
    assert project.of_edit("cart.py", "size: int", "count: int") == {"keyword.py"}


def test_among_heavy_files_a_member_is_sought_only_where_imports_lead_to_its_type(project, monkeypatch):
    files = CART | {
        "between.ts": "import { Cart } from './cart'\nexport function fetched(): Cart {}",
        "yes-far.ts": "import { fetched } from './between'\nconst cart = fetched()\ncart.add(1)",
        "stranger.ts": "declare const cart: any\ncart.add(1)",
    }
    project.write(files)
    assert {"yes-far.ts", "stranger.ts"} <= (usual := project.of_edit("cart.ts", "b: 2", "b: 3"))
    monkeypatch.setattr(search, "HEAVY", 0)
    assert project.of_edit("cart.ts", "b: 2", "b: 3") == usual - {"stranger.ts"}


def test_go(project):
    money = 'package main\nimport %s"example.org/shop/v2/money"\nfunc f() { %s }'
    files = {
        "go.mod": "module example.org/shop/v2\n",
        "money/price.go": "package money\nfunc Price(a int) {}\nfunc (c *Cart) Add(b int) {}",
        "money/cart.go": "package money\ntype Cart struct { Size int }\nfunc New() (*Cart, error) {}",
        "money/yes_same.go": "package money\nfunc f() { Price(1) }",
        "money/local.go": "package money\nfunc g(Price int) int { return Price }",
        "money/yes_test.go": money.replace("main", "money_test") % ("", "money.Price(1)"),
        "a/yes_plain.go": money % ("", "money.Price(1)"),
        "b/yes_alias.go": money % ("m ", "m.Price(1)"),
        "c/yes_dot.go": money % (". ", "Price(1)"),
        "d/method.go": money % ("", "c, _ := money.New(); c.Add(1)"),
        "e/literal.go": money % ("", "_ = []money.Cart{{Size: 1}}; wg.Add(1)"),
        "f/namesake.go": 'package f\nimport "example.org/other/money"\nfunc f() { money.Price(1) }',
    }
    check(project, files, "money/price.go", "a int", "a string")
    assert project.of_edit("money/price.go", "b int", "b string") == {"d/method.go"}
    assert project.of_edit("money/cart.go", "Size int", "Size uint") == {"e/literal.go"}
    assert project.of_file("money/price.go") == {*expected(files), "d/method.go"}


def test_a_name_is_followed_through_a_module_that_a_package_offers(project, monkeypatch):
    monkeypatch.setattr(search, "COMMON", 200)
    files = {
        "shop/__init__.py": "from . import money",
        "shop/money/__init__.py": "from . import prices",
        "shop/money/prices.py": "def price(cents): pass",
        "yes.py": "import shop\nshop.money.prices.price(1)",
    }
    check(project, files, "shop/money/prices.py", "cents", "cents, tax")
