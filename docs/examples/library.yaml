openapi: 3.0.3
info: {title: Library, version: "1"}
paths: {}
components:
  schemas:
    Book:
      type: object
      required: [title]
      properties:
        title: {type: string, minLength: 1, description: As it is printed on the cover.}
        copies: {type: integer, minimum: 0, default: 1}
    Loan:
      type: object
      required: [book, returnedOn]
      properties:
        book: {$ref: "#/components/schemas/Book"}
        returnedOn: {type: string, format: date, nullable: true}
