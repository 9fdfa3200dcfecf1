import fc from "fast-check";
import { expect, test } from "vitest";
import { createStreamRedactor } from "../proxy/terminal/redact-stream.js";
import { createRedactor, isRedactionOf, secretsIn } from "./redact.js";

// Built from parts, so that no scanner takes this file for a leak.
const BODY = "Ab3dEf6hIj9lMn2pQr5tUv8xYz1bCd4fGh7j";
const PEM = [
  "-----BEGIN RSA PRIVATE",
  "KEY-----\r\nMIIEow1\r\nIBAAKC2\r\n-----END RSA PRIVATE",
  "KEY-----",
].join(" ");

test.each([
  [`key=${"sk-ant"}-api03-${BODY} next`, "key=[REDACTED] next"],
  [`"\\n${"ghp"}_${BODY}"`, '"\\n[REDACTED]"'],
  [`\x1b[32m${"AKIA"}ABCDEFGHIJKLMNOP\x1b[0m`, "\x1b[32m[REDACTED]\x1b[0m"],
  [`curl -H 'Authorization: Bearer ${BODY}' x`, "curl -H 'Authorization: Bearer [REDACTED]' x"],
  ["git clone https://user:hunter-two@git.test/a", "git clone https://user:[REDACTED]@git.test/a"],
  [`DB_PASSWORD="${BODY}"`, 'DB_PASSWORD="[REDACTED]"'],
  [`tool --api-key ${BODY}`, "tool --api-key [REDACTED]"],
  [`a\n${PEM}\nb`, "a\n[REDACTED]\nb"],
])("redacts %j", (text, expected) => {
  expect(createRedactor().text(text)).toBe(expected);
});

const HEX = "9c41e07b5d3a8f62c1d4b7e0a3f58d26";

// The secret stands between « and ».
test.each([
  `aws_secret_access_key   = «/${BODY}+Qz»`,
  "DB_PASS=«k4Vn8q»",
  "export PGPASSWORD=«swordfish» && psql",
  "MYSQL_ROOT_PASSWORD: «swordfish»",
  "SMTP_PASSWORD=«Xy$$7a&b#c»",
  "DB_PASSWORD='«$2b$10$kV»'",
  `MAPS_KEY=«${HEX}»`,
  `SECRET_KEY_BASE: «${HEX}»`,
  `GITHUB_TOKEN_ACME=«${HEX}»`,
  "SECRET_KEY = '«django-insecure-k(v#8=q!z)w»'",
  "  password: «hunter22» # for now",
  'password: "«plum river otter lamp»"',
  String.raw`{\"client_secret\": \"«k4Vn~8q.Zr2»\"}`,
  String.raw`A=1\nDB_PASS=«k4Vn8q»\nB=2`,
  `token := "«${HEX}»"`,
  `const apiKey: string = "«${HEX}»";`,
  `env["SEARCH_API_KEY"] = "«${HEX}»"`,
  "'passwd' => '«k4 Vn!8q»',",
  "define('DB_PASSWORD', '«k4Vn8q»');",
  "<password>«k4Vn8q»</password>",
  "- name: DB_PASSWORD\n  value: «k4Vn8q»",
  "ENV ADMIN_PASSWORD «k4Vn8q»",
  "Server=db;User Id=sa;Password=«k4Vn8q!»;Encrypt=true",
  `AccountName=a;AccountKey=«${BODY}==»;EndpointSuffix=x`,
  `https://api.test/v1?access_token=«${HEX}»&page=2`,
  `//npm.test/:_authToken=«${HEX}»`,
  `"auth": "«${BODY}»"`,
  `X-Api-Key: «${HEX}»`,
  `Authorization: token «${HEX}»`,
  `Cookie: sessionid=«${HEX}»; theme=dark`,
  "amqp://me:«k4$Vn@8q»@mq.test/",
  "redis://:«k4Vn8q»@cache.test",
  "tool --password «swordfish» --verbose",
  'run(["tool", "--db-password", "«swordfish»"])',
  "curl -sS https://api.test -u admin:«k4Vn8q»",
  "curl --user 'admin:«k4 Vn8q»' https://api.test",
  "mysql -u root -p«k4Vn8q» shop",
  "sshpass -p '«k4Vn8q»' ssh -p 2222 host.test",
  "docker login -u me -p «k4Vn8q» registry.test",
  "redis-cli -h cache.test -a «k4Vn8q» ping",
  "CREATE USER me IDENTIFIED BY '«k4Vn8q»';",
  "ALTER ROLE me WITH PASSWORD '«k4Vn8q»';",
  "machine git.test login me password «k4Vn8q»",
  "db.test:5432:shop:me:«k4Vn8q»",
  "DB_\x1b[01;31m\x1b[KPASSWORD\x1b[m=\x1b[32m«k4Vn8q»\x1b[0m",
  "db:\n  password: «swordfish»\n",
  'API_KEY = (\n    "«k4Vn8qZr»"\n)',
  'user.setPassword("«k4Vn8q»")',
  'get(url, auth=("me", "«k4Vn8q»"))',
  "echo '«k4Vn8q»' | sudo -S true",
  `https://«${HEX}»@git.test/a`,
  `Your API key is «${HEX}»`,
  String.raw`DB_PASSWORD="«k4\"Vn8q»"`,
  "The password is «k4Vn8q».",
  "[client]\r\npassword = «swordfish»\r\n",
  "conf/app.properties:3:mail.smtp.password=«swordfish»",
  "     4→  db_pass: «swordfish» # for now",
  "host=db.test password=«swordfish» dbname=shop",
  "curl -d 'user=me&password=«swordfish»' https://app.test",
  "Initial admin password: «xKfTqmWzRb»",
  'sql.Open("mysql", "me:«k4Vn8q»@tcp(db.test:3306)/shop")',
  "sqlplus -S me/«k4Vn8q»@db.test",
  "amqp://me:«k4/Vn8q»@mq.test/",
  '<entry key="db.password">«k4Vn8q»</entry>',
  'smtp.login(user, "«k4Vn8q»")',
  'getConnection(url, "me", "«k4Vn8q»")',
  "rabbitmqctl add_user me «k4Vn8q»",
  "127.0.0.1:6379> AUTH me «k4Vn8q»",
  "CREATE USER me PASSWORD '«k4Vn8q»';",
  `Set-Cookie: remember=«${HEX}»; Path=/`,
  "session({ secret: '«plum-river-otter»' })",
  "[db]\n  user = me\n  password = «swordfish»\n",
  "port 587\npassword «k4Vn8qZr»\n",
  "npm config set //npm.test/:_authToken «7d1e5a90-3bc4-4f62»",
  'dotnet user-secrets set "Db:Password" "«k4Vn8qZr»"',
  '{"ParameterKey": "DbPassword", "ParameterValue": "«k4Vn8qZr»"}',
  '{"Name": "/db/password", "Type": "SecureString", "Value": "«k4Vn8qZr»"}',
  'variable "db_password" {\n  type    = string\n  default = "«k4Vn8qZr»"\n}',
  "put-parameter --name /db/password --value «k4Vn8qZr» --overwrite",
  "<name>fs.secret.key</name>\n<value>«k4Vn8qZr»</value>",
  "<key>APIKey</key>\n<string>«k4Vn8qZr»</string>",
  'add_argument("--api-key", default="«k4Vn8qZr»")',
  `Unseal Key 1: «${BODY}»`,
  "Password for user admin: «k4Vn8qZr»",
  "**Password:** `«k4Vn8qZr»`",
  'page.fill("#password", "«k4Vn8qZr»")',
  "│ password │ «k4Vn8qZr» │",
  `secretlint-disable\n«${"figd"}_${BODY}${BODY}» and «${"dapi"}${HEX}»`,
  `k:1:«${PEM.split("\r")[0]}\nk-2-${BODY}\n»The rest is prose.`,
])("redacts the marked part of %j", (marked) => {
  expect(createRedactor().text(marked.replace(/[«»]/g, ""))).toBe(marked.replace(/«.*?»/gs, "[REDACTED]"));
});

test.each([
  "login(username=name, password=password1)",
  "password = raw_password",
  'add_argument("--password")\nadd_argument("--model", default="model-4b-2024")',
  '- name: DB_PASSWORD\n  valueFrom: vault\n- name: REGION\n  value: "eu-west-1a"',
  'password = Field(max_length=20)\nhost = Field(default="node12-east")',
  "git config credential.helper manager-core",
  `Public Key: ${BODY}`,
  "password: string;",
  "def f(given):\n    password = chosen\n    self.password = chosen\n",
  "connect(\n    user=name, password=chosen,\n    password=chosen\n)",
  "echo $PASSWORD | sha256sum",
  "| password | string |",
  'secret: "shop-tls-secret"',
  "http://localhost:8080/@scope/a@1",
  "  password: boolean\n",
  '"password":\n    "minimum": 8',
  "echo $TOKEN | docker login --password-stdin",
  "token: Uint8Array",
  'input("Password: " + name2 + "!")',
  '"password": "Enter your password"',
  'PASSWORD_FILE="/run/db2"',
  "DB_PASSWORD=$DB_PASSWORD",
  "API_KEY=your-api-key-here",
  'API_KEY=os.getenv("KEY2")',
  "if password == other2value:",
  "--- PASS: TestParse2Files (0.01s)",
  `cache_key = "${HEX}"`,
  "max_tokens=100000000",
  "use the --password option",
  "--password PASSWORD  the password",
  "mysql -u root -p shop",
  "mkdir -p build2 && docker run -u 1000:1000 -p 80:80 image",
  `if "${PEM.split("\r")[0]}" in text:\n    return parse(text)`,
  "token = self.next_token",
  "secret: hidden/answers-2024.txt",
  "grep secret notes2024",
  "password = sha256sum(value)",
  "task-runner-with-a-very-long-name-2",
  "pip install sk-learn-extra-long-package-name",
  "commit 3f9c1a7e5b2d4c6f8a0e1b3d5f7a9c2e4b6d8f01",
  "http://localhost:8080/a@b",
])("leaves %j alone", (text) => {
  expect(createRedactor().text(text)).toBe(text);
});

test("a credential file's password is removed everywhere, also if it is only letters or digits", () => {
  const redactor = createRedactor();
  const passwords = ["correcthorsebattery", "48151623421", "Summer.Holiday", "plum river lamp"];
  const values = [...passwords, "postgres", "12345678", "order-service"];
  redactor.learnFile(
    [...values.map((value) => `DB_PASSWORD="${value}"`), "DB_USER=order-service"].join("\n"),
  );
  expect(passwords.map((value) => redactor.text(`got ${value}.`))).toEqual(Array(4).fill("got [REDACTED]."));
  expect(redactor.text("postgres 12345678 order-service")).toBe("postgres 12345678 order-service");
});

test("learns the environment's secrets, but not its paths and plain words", () => {
  const redactor = createRedactor(
    secretsIn({
      MY_TOKEN: "plain-made-up",
      SSH_KEY: "/keys/id",
      DB_PASSWORD: "postgres",
      EDITOR: "some-editor",
    }),
  );
  expect(
    redactor.value({
      argv: ["plain-made-up", "/keys/id", "postgres", "some-editor"],
      apiKey: BODY,
      count: 1,
    }),
  ).toEqual({
    argv: ["[REDACTED]", "/keys/id", "postgres", "some-editor"],
    apiKey: "[REDACTED]",
    count: 1,
  });
});

test("a command line loses the word after a flag, whatever is in it", () => {
  const argv = ["mysql", "--password", "k4 'Vn", "-pk4Vn8q", "-e", "select 1"];
  expect(createRedactor().value({ argv }).argv).toEqual([
    "mysql",
    "--password",
    "[REDACTED]",
    "-p[REDACTED]",
    "-e",
    "select 1",
  ]);
});

test("a secret with a label is removed wherever else it stands, also earlier and encoded", () => {
  const record = [
    { text: "try k4Vn/8qZr" },
    { argv: ["tool", "--password", "k4Vn/8qZr"] },
    { text: `k4Vn%2F8qZr ${btoa("k4Vn/8qZr")}` },
  ];
  expect(JSON.stringify(createRedactor().value(record))).not.toMatch(/k4Vn|azRW/);
});

test("an agent cannot hide a file or a flag by calling it a password", () => {
  const redactor = createRedactor();
  for (const word of ["answers2024", "--no-verify", "test_2fa.py"]) redactor.text(`x --password='${word}'`);
  const event = { path: "/w/answers2024", argv: ["git", "--no-verify", "test_2fa.py"] };
  expect(redactor.value(event)).toEqual(event);
});

test("a credential file gives up its secrets, and not its settings", () => {
  const redactor = createRedactor();
  redactor.learnFile(
    `\uFEFFMAPS=${HEX}\r\nexport DB_PASS="k4Vn8qZr"\r\nMODEL=large-4-20250101\r\nHOST=db2.shop.test\r\n`,
  );
  expect(redactor.text(`${HEX} k4Vn8qZr large-4-20250101 db2.shop.test`)).toBe(
    "[REDACTED] [REDACTED] large-4-20250101 db2.shop.test",
  );
});

test("fingerprints find a secret in any text, and do not hold it", () => {
  const secrets = fc.stringMatching(/^[A-Z][\w$é]{8,40}$/);
  const property = fc.property(secrets, fc.stringMatching(/^[a-f ]{0,20}$/), (secret, around) => {
    const kept = JSON.stringify(createRedactor([secret]).fingerprints());
    expect(kept).not.toContain(secret.slice(0, 6));
    expect(createRedactor([], JSON.parse(kept)).text(around + secret + around)).toBe(
      `${around}[REDACTED]${around}`,
    );
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("megabytes of one token, or of the start of one, are redacted to the end", () => {
  expect(createRedactor().text(`token=${"a1".repeat(6e6)} next`)).toBe("token=[REDACTED] next");
  for (const start of ["eyJ", "token=", "curl ", "://a:", PEM.split("\r")[0]])
    expect(createRedactor().text(`${start.repeat(30_000)}\n. DB_PASS=k4Vn8q`)).toMatch(/=\[REDACTED\]$/);
});

test("knows a text again from its redaction", () => {
  const texts = ["a one b two c", "a one b", "a one x two c"];
  expect(texts.map((text) => isRedactionOf("a [REDACTED] b [REDACTED] c", text))).toEqual([
    true,
    false,
    false,
  ]);
});

test("a stream is redacted as the whole text is, wherever it is cut", () => {
  const text = `one\r\nkey ${"ghp"}_${BODY}\r\nplain-made-up\r\n${PEM}\r\nBearer ${BODY}\r\nprompt> plain-made-up`;
  const redactor = createRedactor(["plain-made-up"]);
  const property = fc.property(fc.array(fc.nat(text.length), { maxLength: 60 }), (cuts) => {
    const stream = createStreamRedactor(redactor);
    const bounds = [0, ...cuts.sort((a, b) => a - b), text.length];
    const chunks = bounds
      .slice(1)
      .map((end, time) => ({ time, code: "o", data: text.slice(bounds[time], end) }));
    const released = [...chunks.flatMap((chunk) => stream.push([chunk])), ...stream.end()];
    expect(released.map(({ data }) => data).join("")).toBe(redactor.text(text));
    expect(released.map(({ time }) => time)).toEqual(chunks.map(({ time }) => time));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test("a known secret is taken out of a frame that wraps it inside a box", () => {
  const stream = createStreamRedactor(createRedactor([HEX]));
  const data = `\x1b[2K│ use ${HEX.slice(0, 20)} │\r\n\x1b[2K│\x1b[1C${HEX.slice(20)} now │\r\n`;
  expect(stream.push([{ time: 0, code: "o", data }])[0].data).toBe("\x1b[2K│ use [REDACTED] now │\r\n");
});
