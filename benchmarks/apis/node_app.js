// Koop's ArcGIS feature service, or an OData service, over cities.json: node - KIND PORT
const cities = require(process.cwd() + "/cities.json").cities;
const [kind, port] = process.argv.slice(2);

if (kind === "koop") {
  const features = cities.map((city) => ({
    type: "Feature",
    properties: city,
    geometry: { type: "Point", coordinates: [city.longitude, city.latitude] },
  }));
  class Model {
    async getData() {
      const metadata = { idField: "id", maxRecordCount: 1000 };
      return structuredClone({ type: "FeatureCollection", features, metadata });
    }
  }
  const koop = new (require("@koopjs/koop-core"))();
  koop.register({ type: "provider", name: "cities", version: "1", disableIdParam: true, Model });
  koop.server.listen(port, "127.0.0.1");
} else {
  const db = new (require("nedb"))({ inMemoryOnly: true });
  const text = { type: "Edm.String" };
  const City = { _id: { ...text, key: true }, code: text, name: text, country: text };
  const model = { namespace: "geo", entityTypes: { City }, entitySets: { Cities: { entityType: "geo.City" } } };
  const adapter = require("simple-odata-server-nedb")((_, done) => done(null, db));
  const service = require("simple-odata-server")(`http://127.0.0.1:${port}`).model(model).adapter(adapter);
  db.insert(cities, () => require("http").createServer(service.handle.bind(service)).listen(port, "127.0.0.1"));
}
