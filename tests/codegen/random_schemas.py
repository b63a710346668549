"""Random schemas, and random documents over the same few keys and values, so that many fit."""

from tests.codegen.generated import DRAFT_4, DRAFT_7, DRAFT_2019

KEYS = ("a", "kind", "userId", "user_id", "x-1")
TEXTS = ("", "a", "b", "ab", "x-1", "a\n", "2026-05-17", "2026-05-17t12:00:00.50+00:00")
SCALARS = (None, True, False, 0, 1, 1.0, 2, 3, -1, 2.5, 2**70, *TEXTS)
PATTERNS = ("^a", "b$", "^x-", "^(?!a)", "^[a-z]+$", ".*", "t")
TYPES = ("object", "array", "string", "integer", "number", "boolean", "null")
DRAFTS = (DRAFT_4, DRAFT_7, DRAFT_2019, "https://json-schema.org/draft/2020-12/schema")


def document(random, depth=3):
    choice = random.random()
    if depth == 0 or choice < 0.4:
        return random.choice(SCALARS)
    if choice < 0.6:
        return [document(random, depth - 1) for _ in range(random.randrange(4))]
    return {key: document(random, depth - 1) for key in random.sample(KEYS, random.randrange(4))}


class Schemas:
    """Writes `count` definitions of one draft, which may refer to each other."""

    def __init__(self, random, draft, count):
        self.random, self.age = random, DRAFTS.index(draft)
        self.names = [f"case{number}" for number in range(count)]
        self.definitions = {}
        for name in self.names:
            self.definitions[name] = self.schema(3, is_in_place=True)
        self.whole = {"$schema": draft, "definitions": self.definitions}

    def schema(self, depth, is_in_place=False):
        random = self.random
        if depth < 3 and self.age and random.random() < 0.08:
            return random.random() < 0.7
        if random.random() < 0.1:
            # In place, only an earlier one: any other could loop without entering a member.
            names = (
                list(self.definitions) if is_in_place else self.names[: len(self.definitions) + 1]
            )
            if names:
                return {"$ref": f"#/definitions/{random.choice(names[-3:])}"}
        parts = [self.typed, self.typed, self.text, self.number, self.listed]
        if depth:
            parts += [self.object, self.object, self.array, self.logic, self.logic, self.tagged]
        schema = {}
        for part in random.sample(parts, random.choice([1, 1, 2, 2, 3])):
            schema |= part(depth - 1, is_in_place)
        return schema

    def some(self, *options, most=2):
        """Each option is a keyword, what makes its value, and the first draft that has it."""
        known = [option for option in options if option[2:] <= (self.age,)]
        chosen = self.random.sample(known, self.random.randint(1, most))
        return {keyword: make() for keyword, make, *_ in chosen}

    def count(self):
        return self.random.randrange(3)

    def keys(self):
        return self.random.sample(KEYS, self.random.randint(1, 2))

    def typed(self, *_):
        return {"type": self.random.sample(TYPES, self.random.choice([1, 1, 2, 3]))}

    def listed(self, *_):
        values = [self.random.choice(SCALARS), document(self.random, 1), "kind"]
        values = values[:1] if values[0] == values[1] else values[: self.random.randint(1, 3)]
        return self.some(("enum", lambda: values), ("const", lambda: values[-1], 1), most=1)

    def text(self, *_):
        return self.some(
            ("minLength", self.count),
            ("maxLength", self.count),
            ("pattern", lambda: self.random.choice(PATTERNS)),
            ("format", lambda: self.random.choice(["date-time", "date"][: self.age + 1])),
        )

    def number(self, *_):
        def limit():
            return self.random.choice([0, 1, 1.5, 2, 2**70])

        return self.some(
            ("minimum", limit),
            ("maximum", limit),
            ("exclusiveMinimum", limit, 1),
            ("exclusiveMaximum", limit, 1),
            ("multipleOf", lambda: self.random.choice([1, 2, 0.5])),
        )

    def array(self, depth, _):
        def one():
            return self.schema(depth)

        return self.some(
            ("items", one if self.age == 3 else lambda: {"allOf": [one()]}),  # for `jsonschema`
            (
                "prefixItems" if self.age == 3 else "items",
                lambda: [one(), one()][: self.count() + 1],
            ),
            (
                "items" if self.age == 3 else "additionalItems",
                lambda: (self.count() and one()) or False,
            ),
            ("minItems", self.count),
            ("maxItems", self.count),
            ("uniqueItems", lambda: True),
            ("contains", one, 1),
            ("maxContains", self.count, 2),
            ("unevaluatedItems", one, 3),
            most=3,
        )

    def object(self, depth, is_in_place):
        def one():
            return self.schema(depth)

        def members():
            return {key: one() for key in self.keys()}

        def dependent():
            return {self.random.choice(KEYS): self.schema(depth, is_in_place)}

        is_early = self.age < 2
        return self.some(
            ("properties", members),
            ("properties", members),
            ("required", self.keys),
            ("additionalProperties", lambda: (self.count() and one()) or False),
            ("patternProperties", lambda: {self.random.choice(PATTERNS): one() for _ in "ab"}),
            ("minProperties", self.count),
            ("maxProperties", self.count),
            ("dependencies" if is_early else "dependentRequired", lambda: {"a": self.keys()}),
            ("dependencies" if is_early else "dependentSchemas", dependent),
            ("propertyNames", lambda: self.random.choice([one(), {"enum": self.keys()}]), 1),
            (
                "unevaluatedProperties",
                lambda: (self.count() and one()) or False,
                3,
            ),  # `jsonschema` gets 2019-09's wrong
            most=4,
        )

    def logic(self, depth, is_in_place):
        def one():
            return self.schema(depth, is_in_place)

        if self.age and self.random.random() < 0.25:
            return {"if": one()} | self.some(("then", one), ("else", one))
        several = [(keyword, lambda: [one(), one()]) for keyword in ("allOf", "anyOf", "oneOf")]
        return self.some(*several, ("not", one), most=1)

    def tagged(self, depth, is_in_place):
        def when(*values):
            required = {"required": ["kind"]} if self.random.random() < 0.8 else {}
            return {"properties": {"kind": {"enum": list(values)}}, **required}

        if self.age and self.random.random() < 0.5:
            branches = {word: self.object(depth, is_in_place) for word in ("then", "else")}
            open_tag = {"properties": {"kind": {"type": "string"}}, "required": ["kind"]}
            tag = self.random.choice([when("a", "b", "ab"), open_tag])
            return tag | {"if": when("a")} | branches
        variants = [{"allOf": [when(value), self.object(depth, is_in_place)]} for value in "ab"]
        if self.random.random() < 0.3:  # each variant contains the definition that is being written
            itself = {"$ref": f"#/definitions/{self.names[: len(self.definitions) + 1][-1]}"}
            variants = [each | {"properties": {"a": itself}} for each in variants]
        catch_all = self.random.choice([[], [], [{}], [{"type": "object"}]])
        return {self.random.choice(["oneOf", "anyOf"]): variants + catch_all}
