// Writes to Azure Tables with Microsoft's client, which knows only the proxy's URL and the guard's token.
import assert from "node:assert/strict";
import { TableClient } from "@azure/data-tables";

/** @param {string} task */
function client(task) {
  return new TableClient(`${process.env.GUARD_URL}/v1/proxy/tables`, "Reservations", {
    allowInsecureConnection: true,
    retryOptions: { retryDelayInMs: 10 },
    additionalPolicies: [{
      position: "perCall",
      policy: {
        name: "guard",
        sendRequest(request, next) {
          request.headers.set("Authorization", `Bearer ${process.env.GUARD_TOKEN}`);
          request.headers.set("Guard-Task", task);
          return next(request);
        },
      },
    }],
  });
}

const table = client("T-1");
const partitionKey = "reservations";
const created = await table.createEntity({ partitionKey, rowKey: "a", Sku: "bolt", Quantity: 2 });
await table.createEntity({ partitionKey, rowKey: "b", Sku: "nut", Quantity: 4 });

const updated = await table.updateEntity({ partitionKey, rowKey: "a", Quantity: 3 }, "Merge", { etag: created.etag });
const read = await table.getEntity(partitionKey, "a");
assert.deepEqual([read.Quantity, read.etag], [3, updated.etag]);

await assert.rejects(table.updateEntity({ partitionKey, rowKey: "a", Quantity: 9 }, "Merge", { etag: created.etag }), { statusCode: 412 });
await assert.rejects(table.createEntity({ partitionKey, rowKey: "a", Sku: "bolt", Quantity: 2 }), { statusCode: 409, message: /EntityAlreadyExists/ });
await assert.rejects(table.createEntity({ partitionKey, rowKey: "c", Sku: "bolt", Quantity: 2, Price: 1 }), { statusCode: 422, message: /body\.Price/ });
await assert.rejects(table.deleteEntity(partitionKey, "b"), { statusCode: 403, message: /route_undeclared/ });
await assert.rejects(table.upsertEntity({ partitionKey, rowKey: "b", Quantity: 1 }), { statusCode: 403 });

const pages = [];
for await (const page of table.listEntities().byPage({ maxPageSize: 1 })) pages.push(page.map((entity) => entity.rowKey));
assert.deepEqual(pages, [["a"], ["b"]]);

// The test loses the guard's first answer to this write, so the client sends it again.
await client("T-lost").createEntity({ partitionKey, rowKey: "lost", Sku: "pin", Quantity: 1 });
